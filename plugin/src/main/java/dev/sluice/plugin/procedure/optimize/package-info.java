/**
 * {@code optimize}, compaction on the coordinator, and the table properties for the layout of files.
 *
 * <p>A rewrite changes no row, and passes rows only in their exact types.
 */
package dev.sluice.plugin.procedure.optimize;
