package org.cdrstore.client;

import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Which of a subscriber's records to read. Immutable: each method returns a changed copy. Times are
 * wall-clock times in the store's zone.
 */
public final class Query {
  static final int CURSOR_BYTES = 64;
  static final int LARGEST_LIMIT = 999_999_999;
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuuMMddHHmmss");

  private final Fields fields;

  private Query(Fields fields) {
    this.fields = fields;
  }

  /** Asks for all records of a subscriber that the caller may see, oldest first. */
  public static Query of(String subscriber) {
    Fields fields = new Fields();
    fields.subscriber = Objects.requireNonNull(subscriber);
    return new Query(fields);
  }

  /** Keeps the records of one month. */
  public Query month(YearMonth month) {
    return from(month.atDay(1).atStartOfDay()).to(month.atEndOfMonth().atTime(23, 59, 59));
  }

  /** Keeps the records at or after this second. */
  public Query from(LocalDateTime first) {
    return with(copy -> copy.from = TIME.format(first));
  }

  /** Keeps the records at or before this second. */
  public Query to(LocalDateTime last) {
    return with(copy -> copy.to = TIME.format(last));
  }

  /** Keeps the records of one type. */
  public Query type(String type) {
    return with(copy -> copy.type = Objects.requireNonNull(type));
  }

  /** Reverses the order. */
  public Query newestFirst() {
    return with(copy -> copy.order = "D");
  }

  /** Stops after this many records; 0 means all. */
  public Query limit(int records) {
    if (records < 0 || records > LARGEST_LIMIT) {
      throw new IllegalArgumentException("the limit must be from 0 to " + LARGEST_LIMIT);
    }
    return with(copy -> copy.limit = records);
  }

  int limit() {
    return fields.limit;
  }

  /**
   * Picks a view that the server defines; the default, {@code DC}, is the whole record.
   */
  public Query column(String code) {
    return with(copy -> copy.column = Objects.requireNonNull(code));
  }

  /** Says who asks and through what, for the audit trail. */
  public Query askedBy(String operator, String channel) {
    return with(copy -> copy.operator = Objects.requireNonNull(operator))
        .with(copy -> copy.channel = Objects.requireNonNull(channel));
  }

  /** Resumes after the page of the same query that gave this cursor. */
  public Query after(String cursor) {
    return with(copy -> copy.cursor = Objects.requireNonNull(cursor));
  }

  byte[] encode(String code) {
    return new Request(fields.column, code)
        .text("subscriber", fields.subscriber, 32)
        .text("start time", fields.from, 14)
        .text("end time", fields.to, 14)
        .text("type", fields.type, 16)
        .text("order", fields.order, 1)
        .number(fields.limit, 9)
        .text("operator", fields.operator, 24)
        .text("channel", fields.channel, 10)
        .text("cursor", fields.cursor, CURSOR_BYTES)
        .finish();
  }

  private Query with(Consumer<Fields> change) {
    Fields copy = fields.clone();
    change.accept(copy);
    return new Query(copy);
  }

  /** Reached only through a final field, which makes a query safe to share between threads. */
  private static final class Fields implements Cloneable {
    private String column = Request.WHOLE_RECORD;
    private String subscriber;
    private String from = "";
    private String to = "";
    private String type = "";
    private String order = "A";
    private int limit;
    private String operator = "";
    private String channel = "";
    private String cursor = "";

    @Override
    protected Fields clone() {
      try {
        return (Fields) super.clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }
}
