package org.cdrstore.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Builds a request frame from its fields, in order. */
final class Request {
  static final String WHOLE_RECORD = "DC";

  private final byte[] bytes = new byte[Frame.SHORT_BYTES];
  private int end;

  Request(String column, String code) {
    Arrays.fill(bytes, (byte) ' ');
    text("column code", column, 2).text("body code", code, 4);
  }

  static byte[] ping() {
    return new Request(WHOLE_RECORD, "PING").finish();
  }

  static byte[] auth(String client, String secret) {
    return new Request(WHOLE_RECORD, "AUTH")
        .text("client name", client, 32)
        .text("secret", secret, 64)
        .finish();
  }

  /** Refuses a value that does not fit, as a cut one would ask for something else. */
  Request text(String name, String value, int width) {
    byte[] encoded = value.getBytes(UTF_8);
    if (encoded.length > width) {
      throw new IllegalArgumentException(
          "the " + name + " has " + encoded.length + " bytes, and at most " + width + " fit");
    }
    System.arraycopy(encoded, 0, bytes, end, encoded.length);
    end += width;
    return this;
  }

  Request number(int value, int width) {
    int rest = value;
    for (int i = width - 1; i >= 0; i--, rest /= 10) {
      bytes[end + i] = (byte) ('0' + rest % 10);
    }
    end += width;
    return this;
  }

  byte[] finish() {
    int length = end - Frame.HEAD_BYTES;
    end = Frame.SHORT_BYTES - Frame.TAIL_BYTES;
    number(length, 5).number(0, 1);
    return bytes;
  }
}
