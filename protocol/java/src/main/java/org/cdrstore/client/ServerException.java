package org.cdrstore.client;

import java.io.IOException;

/**
 * The server answered {@code FAIL}.
 */
public final class ServerException extends IOException {
  private static final long serialVersionUID = 1L;

  private final String code;

  ServerException(String code, String message) {
    super(code + ": " + message);
    this.code = code;
  }

  /**
   * Returns the protocol's error code, such as {@code E403}.
   */
  public String code() {
    return code;
  }

  /** Returns whether the same request may succeed later, or on another server. */
  public boolean isTemporary() {
    return "E503".equals(code) || "E429".equals(code) || "E413".equals(code);
  }
}
