/**
 * Encodes Trino's blocks as the pages of Parquet column chunks, a batch of values at a time. It knows nothing of files,
 * offsets or seals. Buffers start empty and grow with the rows, so that thousands of columns cost little.
 */
package dev.sluice.log.parquet.encode;
