/**
 * Rules out the row groups and pages of one file by statistics, Bloom filters, dictionaries and the page index. Only
 * what is certain skips: whatever is missing, doubtful or damaged is read.
 */
package dev.sluice.datafile.skipping;
