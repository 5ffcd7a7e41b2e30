import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.StringJoiner;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.phoenix.jdbc.PhoenixConnection;

/**
 * Runs the statements on standard input, and prints the rows of each query with tabs and then an
 * empty line. "COMPACT TABLE" has HBase rewrite a table, under Phoenix's coprocessors.
 */
public final class PhoenixShell {
  /** Takes no arguments, and finds HBase through the class path. */
  public static void main(String[] arguments) throws Exception {
    String script = new String(System.in.readAllBytes(), StandardCharsets.UTF_8);
    try (Connection connection = DriverManager.getConnection("jdbc:phoenix")) {
      for (String sql : script.split(";\n")) {
        if (sql.startsWith("COMPACT ")) {
          compact(connection, TableName.valueOf(sql.substring("COMPACT ".length())));
        } else {
          run(connection, sql);
        }
      }
    } catch (Exception error) {
      error.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private static void run(Connection connection, String sql) throws Exception {
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return;
      }
      ResultSet rows = statement.getResultSet();
      while (rows.next()) {
        StringJoiner line = new StringJoiner("\t");
        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
          line.add(String.valueOf(rows.getObject(column)));
        }
        System.out.println(line);
      }
      System.out.println();
    }
  }

  private static void compact(Connection connection, TableName table) throws Exception {
    try (Admin admin = connection.unwrap(PhoenixConnection.class).getQueryServices().getAdmin()) {
      admin.flush(table);
      admin.majorCompact(table);
      while (admin.getLastMajorCompactionTimestamp(table) == 0) {
        Thread.sleep(200);
      }
    }
  }
}
