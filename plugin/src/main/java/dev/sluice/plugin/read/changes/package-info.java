/**
 * The table function {@code table_changes}. Its rows bypass filters and masks, so it needs the right to read all.
 */
package dev.sluice.plugin.read.changes;
