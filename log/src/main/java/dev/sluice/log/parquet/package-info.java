/**
 * What data files and checkpoints share of Parquet: the layout of Delta's types, the checksums of Sluice's files, and
 * the codecs and encodings that Trino's reader lacks. Checksums cover the stored bytes, so they are checked before a
 * page is transcoded.
 */
package dev.sluice.log.parquet;
