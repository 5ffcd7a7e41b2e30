/**
 * Reads call-detail records from cdrstore servers. Start at {@link CdrClient}.
 */
package org.cdrstore.client;
