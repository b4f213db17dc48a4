package dev.sluice.benchmark.table;

import java.util.Map;

/** What the log says of a data file. */
record DataFile(String name, long size, FileStatistics statistics, Map<String, Object> partition) {}
