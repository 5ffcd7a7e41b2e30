package org.cdrstore.client;

import java.util.Collections;
import java.util.List;

/** One complete reply, which shows the store at one moment. */
public final class Page {
  private final List<String> records;
  private final String cursor;

  Page(List<String> records, String cursor) {
    this.records = Collections.unmodifiableList(records);
    this.cursor = cursor;
  }

  /** Returns the records, without line ends. */
  public List<String> records() {
    return records;
  }

  /**
   * Returns what {@link Query#after} takes for the next page; empty if nothing is left.
   */
  public String cursor() {
    return cursor;
  }

  /** Returns whether another page follows. */
  public boolean hasMore() {
    return !cursor.isEmpty();
  }
}
