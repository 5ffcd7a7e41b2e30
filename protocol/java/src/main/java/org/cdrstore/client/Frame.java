package org.cdrstore.client;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;

/** A buffer that holds the frame last read. */
final class Frame {
  static final int SHORT_BYTES = 256;
  static final int ROWS_BYTES = 4096;
  static final int HEAD_BYTES = 6;
  static final int TAIL_BYTES = 6;

  private final byte[] bytes = new byte[ROWS_BYTES];
  private String code;
  private int length;

  void read(DataInputStream in) throws IOException {
    try {
      in.readFully(bytes, 0, SHORT_BYTES);
      code = new String(bytes, 2, 4, US_ASCII);
      in.readFully(bytes, SHORT_BYTES, size() - SHORT_BYTES);
    } catch (EOFException e) {
      throw new EOFException("the server closed the connection before the end of its reply");
    }
    long stated = digits(size() - TAIL_BYTES, TAIL_BYTES - 1);
    if (stated > size() - HEAD_BYTES - TAIL_BYTES || bytes[size() - 1] != (isRows() ? '1' : '0')) {
      throw malformed();
    }
    length = (int) stated;
  }

  String code() {
    return code;
  }

  boolean isRows() {
    return "ROWS".equals(code);
  }

  /**
   * The whole frame; its body starts at {@link #HEAD_BYTES}.
   */
  byte[] bytes() {
    return bytes;
  }

  /** The bytes of the body that count. */
  int length() {
    return length;
  }

  String text(int offset, int width) throws ProtocolException {
    if (width < 0 || offset + width > length) {
      throw new ProtocolException("the server sent a " + code + " frame that is too short");
    }
    return new String(bytes, HEAD_BYTES + offset, width, UTF_8);
  }

  long number(int offset, int width) throws ProtocolException {
    return digits(HEAD_BYTES + offset, width);
  }

  private int size() {
    return isRows() ? ROWS_BYTES : SHORT_BYTES;
  }

  private long digits(int start, int width) throws ProtocolException {
    long value = 0;
    for (int i = start; i < start + width; i++) {
      if (bytes[i] < '0' || bytes[i] > '9') {
        throw malformed();
      }
      value = value * 10 + bytes[i] - '0';
    }
    return value;
  }

  private static ProtocolException malformed() {
    return new ProtocolException(
        "the server sent something that is not a frame; check the port and whether it uses TLS");
  }
}
