/**
 * Decodes the statistics of many files into columns of bounds that compare without boxing. Each bound is widened by
 * what a known writer may have lost, and one that cannot be parsed is unknown, never an error.
 */
package dev.sluice.log.bounds;
