/**
 * The building, merging and vacuuming of indexes. None of it commits, and a lost segment only costs time.
 */
package dev.sluice.optimizeprocedure.index;
