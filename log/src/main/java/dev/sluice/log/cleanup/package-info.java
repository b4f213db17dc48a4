/**
 * Deletes what the log's retention has given up. Only names that the protocol defines are deleted, and only once the
 * checkpoint that stands in for them has been read to its end.
 */
package dev.sluice.log.cleanup;
