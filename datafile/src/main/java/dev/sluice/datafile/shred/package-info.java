/**
 * Chooses the paths of variants that a file stores as typed columns, and takes the values apart accordingly, after
 * Parquet's Variant Shredding specification. The choice is only a guess: a value that does not fit it keeps its bytes.
 */
package dev.sluice.datafile.shred;
