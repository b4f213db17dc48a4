/**
 * Folders of plain Parquet files, and the first version of a table that adopts one. It changes no file, and leaves out
 * of the log whatever a footer may have wrong.
 */
package dev.sluice.optimizeprocedure.convert;
