package org.cdrstore.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.RegionSplitter;
import org.apache.hadoop.hbase.util.VersionInfo;

/** A row a record in HBase, through its own client. The commands are those of program_peer.py. */
public final class HbaseRows {
  private static final byte[] FAMILY = Bytes.toBytes("c1");
  private static final byte[] COLUMN = Bytes.toBytes("d1");
  private static final int REGIONS = 8;
  private static final int MOST_LOOKS = 12_000;

  private final Connection connection;
  private final Admin admin;
  private final TableName name;

  private HbaseRows(Connection connection, String table) throws IOException {
    this.connection = connection;
    admin = connection.getAdmin();
    name = TableName.valueOf(table);
  }

  /** Takes the table, a command and the command's arguments. */
  public static void main(String[] words) throws Exception {
    try (Connection connection = ConnectionFactory.createConnection(HBaseConfiguration.create())) {
      String[] rest = Arrays.copyOfRange(words, 2, words.length);
      System.out.print(new HbaseRows(connection, words[0]).run(words[1], rest));
    }
  }

  private Object run(String command, String[] words) throws Exception {
    switch (command) {
      case "version":
        return "HBase " + VersionInfo.getVersion();
      case "load":
        return load(words);
      case "settle":
        settle();
        return "";
      case "bytes":
        return regions().stream().mapToLong(HbaseRows::storedBytes).sum();
      case "count":
        return count();
      case "records":
        return records(words[0], words[1], Arrays.copyOfRange(words, 2, words.length));
      case "rate":
        return QueryRate.measure(
            number -> scan(number, words[0], words[1]).size(), words[2], words[3], words[4]);
      default:
        throw new IllegalArgumentException("no command " + command);
    }
  }

  private void create() throws IOException {
    admin.createNamespace(NamespaceDescriptor.create(name.getNamespaceAsString()).build());
    admin.createTable(
        TableDescriptorBuilder.newBuilder(name)
            .setDurability(Durability.FSYNC_WAL)
            .setColumnFamily(
                ColumnFamilyDescriptorBuilder.newBuilder(FAMILY)
                    .setCompressionType(Compression.Algorithm.SNAPPY)
                    .setBloomFilterType(BloomType.ROWPREFIX_FIXED_LENGTH)
                    .setConfiguration("RowPrefixBloomFilter.prefix_length", "11")
                    .build())
            .build(),
        new RegionSplitter.DecimalStringSplit().split(REGIONS));
  }

  private double load(String[] files) throws Exception {
    create();
    List<Callable<Object>> jobs = new ArrayList<>();
    for (String file : files) {
      jobs.add(() -> loadFile(file));
    }
    ExecutorService pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    long start = System.nanoTime();
    try {
      for (Future<Object> done : pool.invokeAll(jobs)) {
        done.get();
      }
    } finally {
      pool.shutdown();
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private int loadFile(String file) throws IOException {
    List<Put> puts = new ArrayList<>();
    for (String line : Files.readAllLines(Paths.get(file), UTF_8)) {
      String[] fields = line.split("\\|", 9);
      String unique = fields[0] + Integer.toHexString(line.hashCode());
      Put put = new Put(key(fields[5], fields[6] + fields[7] + unique), true);
      puts.add(put.addColumn(FAMILY, COLUMN, line.getBytes(UTF_8)));
    }
    puts.sort((a, b) -> Bytes.compareTo(a.getRow(), b.getRow()));
    // One at a time, into the default buffer, is twice as fast as handing over the whole list.
    try (BufferedMutator mutator = connection.getBufferedMutator(name)) {
      for (Put put : puts) {
        mutator.mutate(put);
      }
    }
    return puts.size();
  }

  /** Returns once every region is one file. */
  private void settle() throws IOException, InterruptedException {
    admin.flush(name);
    // A request that meets a running compaction may leave several files, so it is repeated.
    for (int looks = 0; !isSettled(); looks++) {
      if (looks == MOST_LOOKS) {
        throw new IOException("the table is still not compacted");
      }
      if (looks % 50 == 0 && (looks == 0 || isIdle())) {
        for (RegionMetrics region : regions()) {
          if (region.getStoreFileCount() > 1) {
            admin.majorCompactRegion(region.getRegionName());
          }
        }
      }
      Thread.sleep(100);
    }
  }

  private boolean isSettled() throws IOException {
    return regions().stream().allMatch(region -> region.getStoreFileCount() <= 1);
  }

  private boolean isIdle() throws IOException {
    return admin.getCompactionState(name) == CompactionState.NONE;
  }

  private List<RegionMetrics> regions() throws IOException {
    List<RegionMetrics> regions = new ArrayList<>();
    for (ServerName server : admin.getRegionServers()) {
      regions.addAll(admin.getRegionMetrics(server, name));
    }
    return regions;
  }

  // HBase rounds this down to whole MiB.
  private static long storedBytes(RegionMetrics region) {
    return (long) region.getStoreFileSize().get(Size.Unit.BYTE);
  }

  private long count() throws IOException {
    long rows = 0;
    try (Table table = connection.getTable(name);
        ResultScanner scanner = table.getScanner(new Scan().setFilter(new KeyOnlyFilter()))) {
      while (scanner.next() != null) {
        rows++;
      }
    }
    return rows;
  }

  private String records(String from, String to, String[] numbers) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String number : numbers) {
      scan(number, from, to).forEach(line -> text.append(new String(line, UTF_8)).append('\n'));
    }
    return text.toString();
  }

  private List<byte[]> scan(String number, String from, String to) throws IOException {
    Scan scan = new Scan().withStartRow(key(number, from)).withStopRow(key(number, to + "~"));
    List<byte[]> lines = new ArrayList<>();
    try (Table table = connection.getTable(name);
        ResultScanner scanner = table.getScanner(scan.setReadType(Scan.ReadType.PREAD))) {
      for (Result row : scanner) {
        lines.add(row.value());
      }
    }
    return lines;
  }

  private static byte[] key(String number, String rest) {
    return new StringBuilder(number).reverse().append(rest).toString().getBytes(UTF_8);
  }
}
