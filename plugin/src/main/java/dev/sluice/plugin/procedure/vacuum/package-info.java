/**
 * {@code vacuum} and {@code vacuum_candidates}: the choice of a retention, and the cleanup of data files and of the log.
 *
 * <p>No retention is shorter than the table's own or the session's minimum.
 */
package dev.sluice.plugin.procedure.vacuum;
