package dev.sluice.datafile.text.format;

/**
 * A share of a file's bytes. Its records are those from the first sure cut in it to the first one in a later range.
 *
 * @param stride the distance between the starts of the file's ranges
 */
public record TextRange(long start, long length, long stride) {}
