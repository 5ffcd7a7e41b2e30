package org.cdrstore.client;

import static java.util.stream.Collectors.toList;
import static org.cdrstore.client.Site.ALL;
import static org.cdrstore.client.Site.HOST;
import static org.cdrstore.client.Site.RECORDS;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;

/** Loses servers and connections in the middle of answers. */
public class FailoverTest {
  @ClassRule public static final Site SITE = new Site();

  @BeforeClass
  public static void serve() throws Exception {
    SITE.serve("", "");
  }

  @Test
  public void movesOnFromServerThatBreaksInsidePage() throws IOException {
    // The first page is one ROWS and a DONE; the second holds the long record and never gets by.
    for (int cut : new int[] {0, 100, 4096, 4352, 4352 + 4096, 4352 + 5000}) {
      try (CuttingProxy broken = new CuttingProxy(SITE.port(), cut);
          CuttingProxy sound = new CuttingProxy(SITE.port(), Long.MAX_VALUE);
          CdrClient client = clientOf(broken.port(), sound.port()).pageSize(50).build()) {
        assertEquals(RECORDS, client.stream(ALL).collect(toList()));
        assertTrue(broken.connections() >= 1 && broken.connections() <= 2);
        assertEquals(1, sound.connections());
      }
    }
  }

  @Test
  public void iterationFailsLoudlyAndResumesAfterRestart() throws Exception {
    try (CdrClient client = SITE.client().pageSize(100).build()) {
      Iterator<String> records = client.records(ALL).iterator();
      List<String> read = new ArrayList<>();
      while (read.size() < 200) {
        read.add(records.next());
      }
      SITE.kill();
      try {
        assertThrows(UncheckedIOException.class, records::hasNext);
      } finally {
        SITE.start();
      }
      records.forEachRemaining(read::add);
      assertEquals(RECORDS, read);
    }
  }

  @Test
  public void replacesPooledConnectionThatWasClosed() throws IOException {
    try (CuttingProxy proxy = new CuttingProxy(SITE.port(), Frame.SHORT_BYTES);
        CdrClient client = clientOf(proxy.port()).build()) {
      client.ping();
      client.ping();
      assertEquals(2, proxy.connections());
    }
  }

  @Test
  public void silentServerTimesOutAndEveryReasonIsNamed() throws IOException {
    int closed = Site.freePort();
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName(HOST));
        CdrClient client =
            clientOf(silent.getLocalPort(), closed).readTimeout(Duration.ofMillis(100)).build()) {
      IOException error = assertThrows(IOException.class, client::ping);
      assertTrue(error.getCause() instanceof SocketTimeoutException);
      assertTrue(error.getMessage(), error.getMessage().contains(HOST + ":" + closed));
    }
  }

  private static CdrClient.Builder clientOf(int... ports) {
    CdrClient.Builder builder = CdrClient.builder().retries(0);
    for (int port : ports) {
      builder.server(HOST, port);
    }
    return builder;
  }
}
