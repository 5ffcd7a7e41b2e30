package org.cdrstore.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.rules.TemporaryFolder;

/** The real program, with a folder and ports of its own and one subscriber's records. */
final class Site extends TemporaryFolder {
  static final String HOST = "127.0.0.1";
  static final String NUMBER = "13900000412";
  static final Query ALL = Query.of(NUMBER);
  static final List<String> RECORDS = makeRecords();
  private static final String PROGRAM =
      System.getenv().getOrDefault("CDRSTORE", new File("../../build/cdrstore").getAbsolutePath());

  private int port;
  private Process server;

  /**
   * Loads {@link #RECORDS} and serves them, with further YAML under {@code server} and at the top.
   */
  void serve(String serverKeys, String topKeys) throws Exception {
    port = freePort();
    String config =
        String.format(
            "server: {listen: '%s:%d', %s}%nadmin: {listen: '%s:%d'}%n"
                + "layouts: [{name: boss, files: '*', delimiter: '|', type: 1, subscriber: 6,"
                + " time: [7, 8], terminator: $, measures: {fee: 10}}]%n",
            HOST, port, serverKeys, HOST, freePort());
    Files.write(path("cdrstore.yaml"), (config + topKeys).getBytes(UTF_8));
    Files.write(path("records.cdr"), RECORDS, UTF_8);
    run(PROGRAM, "load", "--config", "cdrstore.yaml", "records.cdr");
    start();
  }

  void start() throws Exception {
    server = launch(PROGRAM, "serve", "--config", "cdrstore.yaml");
    while (true) {
      assertTrue(log(), server.isAlive());
      try {
        new Socket(HOST, port).close();
        return;
      } catch (ConnectException e) {
        Thread.sleep(20);
      }
    }
  }

  void kill() throws InterruptedException {
    server.destroyForcibly().waitFor();
  }

  void run(String... command) throws Exception {
    int exitCode = launch(command).waitFor();
    assertEquals(log(), 0, exitCode);
  }

  int port() {
    return port;
  }

  Path path(String name) {
    return getRoot().toPath().resolve(name);
  }

  CdrClient.Builder client() {
    return CdrClient.builder().server(HOST, port).retries(0);
  }

  static int freePort() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
      return probe.getLocalPort();
    }
  }

  @Override
  protected void after() {
    if (server != null) {
      server.destroyForcibly();
    }
    super.after();
  }

  private Process launch(String... command) throws IOException {
    return new ProcessBuilder(command)
        .directory(getRoot())
        .redirectErrorStream(true)
        .redirectOutput(path("log").toFile())
        .start();
  }

  private String log() throws IOException {
    return new String(Files.readAllBytes(path("log")), UTF_8);
  }

  /** 300 in each of April and May, in order. One is longer than a frame, and one has no fee. */
  private static List<String> makeRecords() {
    List<String> records = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      String note = i == 77 ? String.join("", Collections.nCopies(3000, "详")) : "合肥";
      records.add(
          String.format(
              "%s|P11|PW|||%s|20170%d18|09%02d%02d|%s|%s|$",
              i % 3 == 0 ? "S" : "V", NUMBER, 4 + i / 300, i / 60, i % 60, note,
              i == 3 ? "free" : "0.10"));
    }
    return records;
  }
}
