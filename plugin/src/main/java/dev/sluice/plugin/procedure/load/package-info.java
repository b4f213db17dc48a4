/**
 * The ways in for plain files: {@code convert_to_delta} adopts Parquet files where they lie, {@code read_files} shows CSV, JSON
 * and Parquet as a table, and {@code copy_into} inserts their rows.
 *
 * <p>The files are the user's, and are never changed or deleted. A load commits its rows together with the record of their files.
 */
package dev.sluice.plugin.procedure.load;
