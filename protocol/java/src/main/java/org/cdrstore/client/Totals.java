package org.cdrstore.client;

import java.math.BigDecimal;
import java.net.ProtocolException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** The count and the exact sums of one record type. */
public final class Totals {
  private static final String NOT_A_NUMBER = ".not_a_number";
  private static final String UNKNOWN_LAYOUT = "unknown_layout";

  private final String type;
  private final long count;
  private final Map<String, BigDecimal> sums = new LinkedHashMap<>();
  private final Map<String, Long> leftOut = new LinkedHashMap<>();

  private Totals(String[] fields) {
    type = fields[0].replace("\\x7c", "|");
    count = Long.parseLong(fields[1]);
    for (int i = 2; i < fields.length; i++) {
      int split = fields[i].lastIndexOf('=');
      String name = fields[i].substring(0, split);
      String value = fields[i].substring(split + 1);
      if (name.endsWith(NOT_A_NUMBER) || UNKNOWN_LAYOUT.equals(name)) {
        leftOut.put(name, Long.valueOf(value));
      } else {
        sums.put(name, new BigDecimal(value));
      }
    }
  }

  static Totals parse(String line) throws ProtocolException {
    try {
      return new Totals(line.split("\\|", -1));
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw new ProtocolException("the server sent a line of totals that cannot be read");
    }
  }

  /**
   * Returns the record type, or {@code *} for all if the column code hides it.
   */
  public String type() {
    return type;
  }

  /** Returns the number of records. */
  public long count() {
    return count;
  }

  /**
   * Returns each measure's sum by its name. See {@link #leftOut} before billing by them.
   */
  public Map<String, BigDecimal> sums() {
    return Collections.unmodifiableMap(sums);
  }

  /**
   * Returns how many records are missing from the sums, by reason: {@code MEASURE.not_a_number} or
   * {@code unknown_layout}. Empty if the sums are whole.
   */
  public Map<String, Long> leftOut() {
    return Collections.unmodifiableMap(leftOut);
  }
}
