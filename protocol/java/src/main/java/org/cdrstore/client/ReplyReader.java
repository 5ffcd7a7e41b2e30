package org.cdrstore.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;

/** Turns a stream of frames into whole replies. */
final class ReplyReader {
  private static final int BUFFER_BYTES = 64 * 1024;
  private static final int COUNT_BYTES = 12;
  private static final int ERROR_CODE_BYTES = 4;

  private final DataInputStream in;
  private final Frame frame = new Frame();
  // Kept as bytes, because a frame may end inside a character.
  private final ByteArrayOutputStream unfinishedLine = new ByteArrayOutputStream();

  ReplyReader(InputStream in) {
    this.in = new DataInputStream(new BufferedInputStream(in, BUFFER_BYTES));
  }

  /** Returns only a reply that is complete. */
  Page read() throws IOException {
    List<String> lines = new ArrayList<>();
    unfinishedLine.reset();
    for (frame.read(in); frame.isRows(); frame.read(in)) {
      takeLines(lines);
    }
    if ("FAIL".equals(frame.code())) {
      throw new ServerException(
          frame.text(0, ERROR_CODE_BYTES),
          frame.text(ERROR_CODE_BYTES, frame.length() - ERROR_CODE_BYTES));
    }
    if (!"DONE".equals(frame.code())) {
      throw new ProtocolException("the server's reply ends in neither DONE nor FAIL");
    }
    String cursor = frame.text(COUNT_BYTES, Query.CURSOR_BYTES).trim();
    long count = frame.number(0, COUNT_BYTES);
    if (count != lines.size() || unfinishedLine.size() > 0) {
      throw new ProtocolException(
          "the server counted " + count + " lines, but " + lines.size() + " whole ones arrived");
    }
    return new Page(lines, cursor);
  }

  private void takeLines(List<String> lines) throws IOException {
    byte[] bytes = frame.bytes();
    int start = Frame.HEAD_BYTES;
    int end = start + frame.length();
    int whole = end;
    while (whole > start && bytes[whole - 1] != '\n') {
      whole--;
    }
    if (whole > start) {
      // Searching a string is several times as fast as a loop over its bytes.
      String text = decode(bytes, start, whole - start);
      for (int from = 0, to; from < text.length(); from = to + 1) {
        to = text.indexOf('\n', from);
        lines.add(text.substring(from, to));
      }
    }
    unfinishedLine.write(bytes, whole, end - whole);
  }

  private String decode(byte[] bytes, int start, int length) throws IOException {
    if (unfinishedLine.size() == 0) {
      return new String(bytes, start, length, UTF_8);
    }
    unfinishedLine.write(bytes, start, length);
    String text = unfinishedLine.toString(UTF_8.name());
    unfinishedLine.reset();
    return text;
  }
}
