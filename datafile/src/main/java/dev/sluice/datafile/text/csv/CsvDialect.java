package dev.sluice.datafile.text.csv;

/** @param padded whether a space follows each separator, as in files that people type */
record CsvDialect(String separator, boolean padded) {}
