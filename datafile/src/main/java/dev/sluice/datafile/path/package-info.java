/**
 * Reads a path of a variant as a column, from only those parts of a file that can hold its values. The result is the
 * same however the variant is shredded.
 */
package dev.sluice.datafile.path;
