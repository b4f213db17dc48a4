/**
 * Finds a table's columns in one file, and converts the file's types to the table's. A value that does not fit fails by
 * name. Conversions keep the order of values, so that a file's bounds can go through them too.
 */
package dev.sluice.datafile.column;
