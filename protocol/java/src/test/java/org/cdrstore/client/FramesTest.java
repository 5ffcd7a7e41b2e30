package org.cdrstore.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.ProtocolException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.BeforeClass;
import org.junit.Test;

/** Checks the client against protocol/frames.txt. */
public class FramesTest {
  private static final Map<String, Map<String, String>> FRAMES = new HashMap<>();

  /** Reads the frames by name. */
  @BeforeClass
  public static void readFrames() throws IOException {
    Map<String, String> frame = null;
    for (String line : Files.readAllLines(Paths.get("../frames.txt"), UTF_8)) {
      if (!line.isEmpty() && !line.startsWith("#")) {
        String[] pair = line.replace("\\n", "\n").split("=", 2);
        if ("name".equals(pair[0])) {
          frame = FRAMES.computeIfAbsent(pair[1], name -> new HashMap<>());
        }
        frame.put(pair[0], pair[1]);
      }
    }
  }

  @Test
  public void encodesEveryQuery() {
    DateTimeFormatter time = DateTimeFormatter.ofPattern("uuuuMMddHHmmss");
    for (Map<String, String> frame : having("subscriber")) {
      Query query =
          Query.of(frame.get("subscriber"))
              .column(frame.get("column"))
              .type(frame.get("type"))
              .limit(Integer.parseInt(frame.get("limit")))
              .askedBy(frame.get("operator"), frame.get("channel"))
              .after(frame.get("cursor"));
      if (!frame.get("from").isEmpty()) {
        query = query.from(LocalDateTime.parse(frame.get("from"), time));
        query = query.to(LocalDateTime.parse(frame.get("to"), time));
      }
      query = "D".equals(frame.get("order")) ? query.newestFirst() : query;
      assertArrayEquals(bytes(frame.get("name")), query.encode(frame.get("code")));
    }
  }

  @Test
  public void encodesDefaultsAndTheOtherRequests() {
    Query query = Query.of("13900000412");
    assertArrayEquals(bytes("query-month"), query.month(YearMonth.of(2017, 4)).encode("QURY"));
    assertArrayEquals(bytes("query-everything"), query.encode("QURY"));
    assertArrayEquals(bytes("ping"), Request.ping());
    assertArrayEquals(bytes("auth"), Request.auth("portal", "not-a-real-secret"));
  }

  @Test
  public void refusesFieldsTooWideInBytes() {
    Query query = Query.of("13900000412").askedBy("", "营业厅柜台");
    assertEquals(
        "the channel has 15 bytes, and at most 10 fit",
        assertThrows(IllegalArgumentException.class, () -> query.encode("QURY")).getMessage());
  }

  @Test
  public void readsLinesAndCursor() throws IOException {
    Page page = reply(bytes("rows-two-lines", "done-two-and-more"));
    assertEquals(asList(text("rows-two-lines").split("\n")), page.records());
    assertEquals(FRAMES.get("done-two-and-more").get("cursor"), page.cursor());
    assertEquals("", reply(bytes("done-empty")).cursor());
  }

  @Test
  public void joinsLineThatRunsOn() throws IOException {
    Page page = reply(bytes("rows-long-line-start", "rows-long-line-end", "done-one"));
    String line = text("rows-long-line-start") + text("rows-long-line-end").trim();
    assertEquals(Collections.singletonList(line), page.records());
  }

  @Test
  public void readsTotals() throws IOException {
    Totals totals = Totals.parse(reply(bytes("rows-totals", "done-two")).records().get(0));
    assertEquals("G", totals.type());
    assertEquals(3, totals.count());
    assertEquals(new BigDecimal("0.450"), totals.sums().get("fee"));
    assertThrows(ProtocolException.class, () -> Totals.parse("G|3|fee"));
  }

  @Test
  public void failAfterRowsGivesNoRecords() {
    for (Map<String, String> frame : having("error")) {
      byte[] stream = bytes("rows-two-lines", frame.get("name"));
      ServerException error = assertThrows(ServerException.class, () -> reply(stream));
      assertEquals(frame.get("error"), error.code());
      assertEquals(frame.get("error") + ": " + frame.get("message"), error.getMessage());
    }
  }

  @Test
  public void refusesInvalidFramesAndWrongCounts() {
    for (Map<String, String> frame : having("invalid")) {
      assertThrows(ProtocolException.class, () -> reply(bytes(frame.get("name"))));
    }
    assertThrows(ProtocolException.class, () -> reply(bytes("rows-two-lines", "done-one")));
    assertThrows(ProtocolException.class, () -> reply(bytes("rows-long-line-start", "done-empty")));
  }

  @Test
  public void replyCutAnywhereIsAnError() {
    byte[] whole = bytes("rows-two-lines", "done-two");
    for (int size = 0; size < whole.length; size++) {
      byte[] cut = Arrays.copyOf(whole, size);
      assertThrows(EOFException.class, () -> reply(cut));
    }
  }

  private static List<Map<String, String>> having(String key) {
    List<Map<String, String>> found =
        FRAMES.values().stream().filter(f -> f.containsKey(key)).collect(Collectors.toList());
    assertTrue(found.size() > 1);
    return found;
  }

  private static byte[] bytes(String... names) {
    return Arrays.stream(names)
        .map(name -> FRAMES.get(name).get("bytes"))
        .collect(Collectors.joining())
        .getBytes(UTF_8);
  }

  private static String text(String name) {
    return FRAMES.get(name).get("text");
  }

  private static Page reply(byte[] stream) throws IOException {
    return new ReplyReader(new ByteArrayInputStream(stream)).read();
  }
}
