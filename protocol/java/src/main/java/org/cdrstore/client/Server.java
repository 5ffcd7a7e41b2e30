package org.cdrstore.client;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.Deque;

/** One server and the idle connections to it. Thread-safe. */
final class Server {
  private final InetSocketAddress address;
  private final Settings settings;
  private final Deque<Connection> idle = new ArrayDeque<>();
  private boolean closed;

  Server(InetSocketAddress address, Settings settings) {
    this.address = address;
    this.settings = settings;
  }

  Page ask(byte[] request) throws IOException {
    Connection pooled = take();
    if (pooled != null) {
      try {
        return ask(pooled, request);
      } catch (ServerException | SocketTimeoutException e) {
        throw e;
      } catch (IOException e) {
        // Servers close idle connections, and the others have been idle for longer still.
        dropIdle();
      }
    }
    return ask(new Connection(address, settings), request);
  }

  private Page ask(Connection connection, byte[] request) throws IOException {
    boolean reusable = false;
    try {
      Page page = connection.ask(request);
      reusable = true;
      return page;
    } catch (ServerException e) {
      reusable = !e.isTemporary() && !"E401".equals(e.code());
      throw e;
    } finally {
      if (!reusable || !keep(connection)) {
        connection.close();
      }
    }
  }

  synchronized void close() {
    closed = true;
    dropIdle();
  }

  private synchronized void dropIdle() {
    idle.forEach(Connection::close);
    idle.clear();
  }

  private synchronized Connection take() {
    return idle.poll();
  }

  private synchronized boolean keep(Connection connection) {
    return !closed && idle.offerFirst(connection);
  }

  @Override
  public String toString() {
    return address.getHostString() + ":" + address.getPort();
  }
}
