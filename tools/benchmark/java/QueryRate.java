package org.cdrstore.benchmark;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;

/** Asks for random subscribers from eight threads. */
final class QueryRate {
  private static final int THREADS = 8;
  // Java processes on few cores take this long to compile their hot paths.
  private static final int WARM_UP_SECONDS = 10;

  interface Lookup {
    /** Returns the number of records. */
    int ask(String subscriber) throws Exception;
  }

  private QueryRate() {}

  /** Returns queries a second. The words are the first number, how many, and the seconds. */
  static double measure(Lookup lookup, String... words) throws Exception {
    long first = Long.parseLong(words[0]);
    long count = Long.parseLong(words[1]);
    run(lookup, first, count, WARM_UP_SECONDS);
    return run(lookup, first, count, Integer.parseInt(words[2]));
  }

  private static double run(Lookup lookup, long first, long count, int seconds) throws Exception {
    long start = System.nanoTime();
    Callable<Long> loop =
        () -> {
          long queries = 0;
          long records = 0;
          for (; System.nanoTime() - start < seconds * 1e9; queries++) {
            long number = first + ThreadLocalRandom.current().nextLong(count);
            records += lookup.ask(Long.toString(number));
          }
          if (records == 0) {
            throw new IllegalStateException("the timed queries returned nothing");
          }
          return queries;
        };
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      long queries = 0;
      for (Future<Long> done : threads.invokeAll(Collections.nCopies(THREADS, loop))) {
        queries += done.get();
      }
      return queries * 1e9 / (System.nanoTime() - start);
    } finally {
      threads.shutdown();
    }
  }
}
