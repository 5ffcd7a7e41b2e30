package org.cdrstore.client;

import static java.util.stream.Collectors.toList;
import static org.cdrstore.client.Site.ALL;
import static org.cdrstore.client.Site.RECORDS;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;

/** Reads from the real server. */
public class QueriesTest {
  @ClassRule public static final Site SITE = new Site();

  @BeforeClass
  public static void serve() throws Exception {
    SITE.serve("", "");
  }

  @Test
  public void iteratesWithAnyPageSize() {
    for (int pageSize : new int[] {1, 7, 600, 5000}) {
      try (CdrClient client = SITE.client().pageSize(pageSize).build()) {
        assertEquals(RECORDS, client.stream(ALL).collect(toList()));
        assertEquals(RECORDS.subList(0, 20), client.stream(ALL.limit(20)).collect(toList()));
        assertFalse(client.records(Query.of("10086")).iterator().hasNext());
      }
    }
  }

  @Test
  public void filtersAndReverses() throws IOException {
    List<String> expected = new ArrayList<>(RECORDS.subList(300, 600));
    expected.removeIf(record -> !record.startsWith("S"));
    Collections.reverse(expected);
    try (CdrClient client = SITE.client().build()) {
      Query query = ALL.month(YearMonth.of(2017, 5)).type("S").newestFirst();
      assertEquals(expected, client.page(query).records());
    }
  }

  @Test
  public void pagesByCursor() throws IOException {
    try (CdrClient client = SITE.client().build()) {
      Page first = client.page(ALL.limit(450));
      assertTrue(first.hasMore());
      Page last = client.page(ALL.limit(450).after(first.cursor()));
      assertEquals(RECORDS.subList(450, 600), last.records());
      assertFalse(last.hasMore());
    }
  }

  @Test
  public void totalsAreExactAndSayWhatTheyLeaveOut() throws IOException {
    try (CdrClient client = SITE.client().build()) {
      List<Totals> totals = client.totals(ALL);
      assertEquals(2, totals.size());
      assertEquals("S", totals.get(0).type());
      assertEquals(200, totals.get(0).count());
      assertEquals(Collections.singletonMap("fee", new BigDecimal("19.90")), totals.get(0).sums());
      assertEquals(Collections.singletonMap("fee.not_a_number", 1L), totals.get(0).leftOut());
      assertTrue(totals.get(1).leftOut().isEmpty());
    }
  }

  @Test
  public void refusalIsNotRetriedAndKeepsTheConnection() throws IOException {
    try (CuttingProxy proxy = new CuttingProxy(SITE.port(), Long.MAX_VALUE);
        CdrClient client =
            CdrClient.builder().server(Site.HOST, proxy.port()).server(Site.HOST, proxy.port())
                .build()) {
      Query unknown = ALL.column("ZZ");
      assertEquals("E404", assertThrows(ServerException.class, () -> client.page(unknown)).code());
      client.ping();
      assertEquals(1, proxy.connections());
    }
  }

  @Test
  public void threadsShareSmallPool() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try (CuttingProxy proxy = new CuttingProxy(SITE.port(), Long.MAX_VALUE);
        CdrClient client =
            CdrClient.builder().server(Site.HOST, proxy.port()).poolSize(3).pageSize(50).build()) {
      Callable<List<String>> read = () -> client.stream(ALL).collect(toList());
      for (Future<List<String>> answer : threads.invokeAll(Collections.nCopies(16, read))) {
        assertEquals(RECORDS, answer.get());
      }
      assertTrue(proxy.connections() <= 3);
    } finally {
      threads.shutdown();
    }
  }
}
