/**
 * A Parquet file's footer and schema, with what would trip Trino's reader put right. Nothing here knows a table's
 * columns.
 */
package dev.sluice.datafile.footer;
