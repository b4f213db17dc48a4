/**
 * What the optimizer knows of a table: estimates from the log, and the sketches that {@code ANALYZE} and writes collect.
 * These are only estimates. No answer depends on them, and no write fails for them.
 */
package dev.sluice.plugin.read.statistics;
