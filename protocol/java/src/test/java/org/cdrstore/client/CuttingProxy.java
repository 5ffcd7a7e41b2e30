package org.cdrstore.client;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicInteger;

/** A second address for a server, which cuts each connection after so many bytes of replies. */
final class CuttingProxy implements Closeable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getByName(Site.HOST));
  private final AtomicInteger connections = new AtomicInteger();

  CuttingProxy(int serverPort, long replyBytes) throws IOException {
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            connections.incrementAndGet();
            Socket server = new Socket(Site.HOST, serverPort);
            inBackground(() -> copy(client, server, Long.MAX_VALUE));
            inBackground(() -> copy(server, client, replyBytes));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  int connections() {
    return connections.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private static void copy(Socket from, Socket to, long limit) throws IOException {
    try (Socket source = from;
        Socket target = to) {
      target.setTcpNoDelay(true);
      byte[] buffer = new byte[65536];
      long left = limit;
      int count;
      while (left > 0 && (count = source.getInputStream().read(buffer)) > 0) {
        target.getOutputStream().write(buffer, 0, (int) Math.min(count, left));
        left -= count;
      }
    }
  }

  private static void inBackground(SocketWork work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException expected) {
                // A closed socket is how each of these threads ends.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  private interface SocketWork {
    void run() throws IOException;
  }
}
