/**
 * The one way to read a data file's rows, for queries, the change feed and rewrites alike: {@link
 * dev.sluice.datafile.read.DataFileReader}. Rows come in the table's current types and without the deleted ones, and
 * a damaged file fails by name.
 */
package dev.sluice.datafile.read;
