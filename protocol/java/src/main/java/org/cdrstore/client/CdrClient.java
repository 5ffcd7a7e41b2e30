package org.cdrstore.client;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;

/** A pool of connections to the servers of one store. Thread-safe: make one and share it. */
public final class CdrClient implements Closeable {
  private final Failover servers;
  private final Semaphore turns;
  private final int waitMillis;
  private final int pageSize;
  private volatile boolean closed;

  private CdrClient(Builder builder) {
    Settings settings =
        new Settings(builder.connectMillis, builder.readMillis, builder.tls, builder.authRequest);
    List<Server> all = new ArrayList<>();
    builder.addresses.forEach(address -> all.add(new Server(address, settings)));
    servers = new Failover(all, builder.retries);
    turns = new Semaphore(builder.poolSize, true);
    waitMillis = builder.readMillis;
    pageSize = builder.pageSize;
  }

  /** Starts a client's settings. */
  public static Builder builder() {
    return new Builder();
  }

  /** Reads one reply into memory: up to the query's limit, or everything if it has none. */
  public Page page(Query query) throws IOException {
    return ask(query.encode("QURY"));
  }

  /**
   * Iterates over an answer of any size, holding one page at a time and no connection between
   * pages. The iterator throws {@link java.io.UncheckedIOException} rather than end early.
   */
  public Iterable<String> records(Query query) {
    return () -> new RecordIterator(this, query, pageSize);
  }

  /**
   * The same as {@link #records}, as a stream. It need not be closed.
   */
  public Stream<String> stream(Query query) {
    return StreamSupport.stream(
        Spliterators.spliteratorUnknownSize(records(query).iterator(), Spliterator.ORDERED), false);
  }

  /** Counts and sums the query's records for each type, sorted by type. */
  public List<Totals> totals(Query query) throws IOException {
    List<Totals> totals = new ArrayList<>();
    for (String line : ask(query.encode("SUMM")).records()) {
      totals.add(Totals.parse(line));
    }
    return totals;
  }

  /** Returns once a server has answered. */
  public void ping() throws IOException {
    ask(Request.ping());
  }

  /** Closes the idle connections now, and each busy one when its reply has arrived. */
  @Override
  public void close() {
    closed = true;
    servers.close();
  }

  private Page ask(byte[] request) throws IOException {
    if (closed) {
      throw new IllegalStateException("the client is closed");
    }
    awaitTurn();
    try {
      return servers.ask(request);
    } finally {
      turns.release();
    }
  }

  private void awaitTurn() throws IOException {
    try {
      if (!turns.tryAcquire(waitMillis, TimeUnit.MILLISECONDS)) {
        throw new IOException("every connection of the pool was busy for " + waitMillis + " ms");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for a connection");
    }
  }

  /**
   * A client's settings. Only {@link #server} is required.
   */
  public static final class Builder {
    private final List<InetSocketAddress> addresses = new ArrayList<>();
    private int connectMillis = 3_000;
    private int readMillis = 30_000;
    private int poolSize = 8;
    private int pageSize = 5_000;
    private int retries = 2;
    private SSLSocketFactory tls;
    private byte[] authRequest;

    private Builder() {}

    /** Adds a server. All must serve the same store, and they are tried in this order. */
    public Builder server(String host, int port) {
      addresses.add(InetSocketAddress.createUnresolved(host, port));
      return this;
    }

    /** Authenticates every connection as this client. */
    public Builder credentials(String client, String secret) {
      authRequest = Request.auth(client, secret);
      return this;
    }

    /** Uses TLS. The context must trust a certificate that names the server's host. */
    public Builder tls(SSLContext context) {
      tls = context.getSocketFactory();
      return this;
    }

    /** Limits connecting, and each wait in the TLS handshake. Default: 3 s. */
    public Builder connectTimeout(Duration timeout) {
      connectMillis = inRange("connectTimeout in ms", timeout.toMillis(), 1, Integer.MAX_VALUE);
      return this;
    }

    /** Limits a server's silence, and the wait for a free connection. Default: 30 s. */
    public Builder readTimeout(Duration timeout) {
      readMillis = inRange("readTimeout in ms", timeout.toMillis(), 1, Integer.MAX_VALUE);
      return this;
    }

    /** Limits the requests under way, and so the connections to each server. Default: 8. */
    public Builder poolSize(int connections) {
      poolSize = inRange("poolSize", connections, 1, Integer.MAX_VALUE);
      return this;
    }

    /** Sets how many records an iteration asks for at a time. Default: 5,000. */
    public Builder pageSize(int records) {
      pageSize = inRange("pageSize", records, 1, Query.LARGEST_LIMIT);
      return this;
    }

    /** Sets how often to go round the servers again when none answers. Default: 2. */
    public Builder retries(int rounds) {
      retries = inRange("retries", rounds, 0, 1_000);
      return this;
    }

    /** Makes the client, which connects when it is first used. */
    public CdrClient build() {
      if (addresses.isEmpty()) {
        throw new IllegalStateException("a client needs at least one server");
      }
      return new CdrClient(this);
    }

    private static int inRange(String name, long value, int least, int most) {
      if (value < least || value > most) {
        throw new IllegalArgumentException(name + " must be from " + least + " to " + most);
      }
      return (int) value;
    }
  }
}
