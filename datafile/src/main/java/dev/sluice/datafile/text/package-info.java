/**
 * CSV and JSON files as pages. {@link dev.sluice.datafile.text.TextInference} finds the columns from a sample, and
 * {@link dev.sluice.datafile.text.TextFile} reads a range of a file. A value is never changed to make it fit, and what
 * has two readings is refused with the argument that settles it.
 */
package dev.sluice.datafile.text;
