/**
 * Files of CSV, JSON and Parquet as rows of given columns: which files there are, what their columns are, how they are cut
 * into parts, and how a part is read. The files are the user's, and nothing here writes.
 */
package dev.sluice.optimizeprocedure.source;
