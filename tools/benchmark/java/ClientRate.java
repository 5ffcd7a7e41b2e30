package org.cdrstore.benchmark;

import java.util.Arrays;
import org.cdrstore.client.CdrClient;
import org.cdrstore.client.Query;

/** Times the Java client against a server on loopback. */
public final class ClientRate {
  private ClientRate() {}

  /** Takes PORT FIRST COUNT SECONDS, and prints queries a second. */
  public static void main(String[] words) throws Exception {
    int port = Integer.parseInt(words[0]);
    try (CdrClient client = CdrClient.builder().server("127.0.0.1", port).build()) {
      QueryRate.Lookup lookup = subscriber -> client.page(Query.of(subscriber)).records().size();
      System.out.println(QueryRate.measure(lookup, Arrays.copyOfRange(words, 1, words.length)));
    }
  }
}
