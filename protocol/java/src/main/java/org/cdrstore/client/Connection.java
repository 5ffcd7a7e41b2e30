package org.cdrstore.client;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** One authenticated socket, used by one thread at a time. */
final class Connection {
  private final Socket transport;
  private final Socket socket;
  private final ReplyReader replies;

  Connection(InetSocketAddress server, Settings settings) throws IOException {
    transport = new Socket();
    try {
      // Resolved each time, so that a server may move to another address.
      transport.connect(
          new InetSocketAddress(server.getHostString(), server.getPort()), settings.connectMillis);
      transport.setTcpNoDelay(true);
      transport.setKeepAlive(true);
      transport.setSoTimeout(settings.connectMillis);
      socket = settings.tls == null ? transport : startTls(server, settings);
      socket.setSoTimeout(settings.readMillis);
      replies = new ReplyReader(socket.getInputStream());
      if (settings.authRequest != null) {
        ask(settings.authRequest);
      }
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  Page ask(byte[] request) throws IOException {
    socket.getOutputStream().write(request);
    return replies.read();
  }

  /** Closes the plain socket, as a TLS farewell would wait for a server that is stuck. */
  void close() {
    try {
      transport.close();
    } catch (IOException ignored) {
      // Nothing is waiting to be sent.
    }
  }

  private Socket startTls(InetSocketAddress server, Settings settings) throws IOException {
    SSLSocket secure =
        (SSLSocket)
            settings.tls.createSocket(transport, server.getHostString(), server.getPort(), true);
    SSLParameters parameters = secure.getSSLParameters();
    // Without this, Java takes any trusted certificate, whichever host it names.
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    secure.setSSLParameters(parameters);
    secure.startHandshake();
    return secure;
  }
}
