package org.cdrstore.client;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * Hands out a page only once all of it has arrived, so a page that is asked for again after a
 * failure leaves no gap and no repeat. A failed call changes nothing and may be made again.
 */
final class RecordIterator implements Iterator<String> {
  private final CdrClient client;
  private final int pageSize;
  private long wanted;
  // Null after the last page.
  private Query rest;
  private Iterator<String> records = Collections.emptyIterator();

  RecordIterator(CdrClient client, Query query, int pageSize) {
    this.client = client;
    this.pageSize = pageSize;
    wanted = query.limit() == 0 ? Long.MAX_VALUE : query.limit();
    rest = query;
  }

  @Override
  public boolean hasNext() {
    while (!records.hasNext() && rest != null) {
      fetch();
    }
    return records.hasNext();
  }

  @Override
  public String next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return records.next();
  }

  private void fetch() {
    try {
      Page page = client.page(rest.limit((int) Math.min(pageSize, wanted)));
      records = page.records().iterator();
      wanted -= page.records().size();
      rest = page.hasMore() && wanted > 0 ? rest.after(page.cursor()) : null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
