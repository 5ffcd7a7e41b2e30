package org.cdrstore.client;

import javax.net.ssl.SSLSocketFactory;

/** How to connect, the same for every server. */
final class Settings {
  final int connectMillis;
  final int readMillis;
  // Null for plain TCP.
  final SSLSocketFactory tls;
  // Null to stay anonymous.
  final byte[] authRequest;

  Settings(int connectMillis, int readMillis, SSLSocketFactory tls, byte[] authRequest) {
    this.connectMillis = connectMillis;
    this.readMillis = readMillis;
    this.tls = tls;
    this.authRequest = authRequest;
  }
}
