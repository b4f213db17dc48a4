/**
 * {@code REFRESH MATERIALIZED VIEW}. Trino computes every row, from a query that is written here and runs as the view's
 * owner. The connector only chooses which files that query sees and which of the storage it replaces, and commits the
 * result with the record of its sources. What is not certain to be right by the change is recomputed in full.
 */
package dev.sluice.plugin.write.refresh;
