package org.cdrstore.client;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Asks the server that answered last, and the others in turn when it cannot. Thread-safe. */
final class Failover {
  private static final long PAUSE_MILLIS = 200;

  private final List<Server> servers;
  private final int retries;
  private volatile int current;

  Failover(List<Server> servers, int retries) {
    this.servers = servers;
    this.retries = retries;
  }

  Page ask(byte[] request) throws IOException {
    List<IOException> failures = new ArrayList<>();
    for (int round = 0; round <= retries; round++) {
      pause(round * PAUSE_MILLIS);
      failures.clear();
      int first = current;
      for (int i = 0; i < servers.size(); i++) {
        int index = (first + i) % servers.size();
        try {
          Page page = servers.get(index).ask(request);
          if (i > 0) {
            current = index;
          }
          return page;
        } catch (ServerException e) {
          if (!e.isTemporary()) {
            throw e;
          }
          failures.add(e);
        } catch (IOException e) {
          failures.add(new IOException(servers.get(index) + ": " + e.getMessage(), e));
        }
      }
    }
    throw summarize(failures);
  }

  void close() {
    servers.forEach(Server::close);
  }

  /** What a server said tells more than silence from another. */
  private static IOException summarize(List<IOException> failures) {
    StringJoiner reasons = new StringJoiner("; ", "no server answered: ", "");
    for (IOException failure : failures) {
      if (failure instanceof ServerException) {
        return failure;
      }
      reasons.add(failure.getMessage());
    }
    return new IOException(reasons.toString(), failures.get(0).getCause());
  }

  private static void pause(long millis) throws InterruptedIOException {
    try {
      if (millis > 0) {
        Thread.sleep(millis);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted before the next try");
    }
  }
}
