package org.cdrstore.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.cdrstore.client.Site.ALL;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManagerFactory;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;

/** TLS and authentication against the real server. */
public class AccessTest {
  @ClassRule public static final Site SITE = new Site();
  private static final String SECRET = "a-secret-for-this-test-only";
  private static SSLContext trusting;

  /** Serves with a certificate for 127.0.0.1, and not for localhost. */
  @BeforeClass
  public static void serve() throws Exception {
    SITE.run(
        ("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
                + " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem")
            .split(" "));
    byte[] hash = MessageDigest.getInstance("SHA-256").digest(SECRET.getBytes(UTF_8));
    SITE.serve(
        "tls: {certificate: certificate.pem, key: key.pem}",
        String.format(
            "clients: [{name: portal, secret_hash: 'sha256:%064x'}]", new BigInteger(1, hash)));

    KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
    trusted.load(null);
    try (InputStream in = Files.newInputStream(SITE.path("certificate.pem"))) {
      trusted.setCertificateEntry(
          "server", CertificateFactory.getInstance("X.509").generateCertificate(in));
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    trusting = SSLContext.getInstance("TLS");
    trusting.init(null, trust.getTrustManagers(), null);
  }

  @Test
  public void readsOverTlsWithCredentials() throws IOException {
    try (CdrClient client = SITE.client().tls(trusting).credentials("portal", SECRET).build()) {
      assertEquals(Site.RECORDS, client.page(ALL).records());
    }
  }

  @Test
  public void wrongOrMissingSecretIsRefused() {
    for (CdrClient.Builder builder :
        new CdrClient.Builder[] {SITE.client(), SITE.client().credentials("portal", "wrong")}) {
      try (CdrClient client = builder.tls(trusting).build()) {
        assertEquals("E401", assertThrows(ServerException.class, () -> client.page(ALL)).code());
      }
    }
  }

  @Test
  public void refusesCertificateThatIsUntrustedOrForAnotherHost() throws Exception {
    assertHandshakeFails(SITE.client().tls(SSLContext.getDefault()));
    assertHandshakeFails(CdrClient.builder().server("localhost", SITE.port()).tls(trusting));
  }

  private static void assertHandshakeFails(CdrClient.Builder builder) {
    try (CdrClient client = builder.retries(0).build()) {
      IOException error = assertThrows(IOException.class, client::ping);
      assertTrue(error.toString(), error.getCause() instanceof SSLHandshakeException);
    }
  }
}
