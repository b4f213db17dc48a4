/**
 * The ways in for plain Parquet files: {@code convert_to_delta} adopts them where they lie, and {@code copy_into} inserts their rows.
 *
 * <p>The files are the user's, and are never changed or deleted. A load commits its rows together with the record of their files.
 */
package dev.sluice.plugin.procedure.load;
