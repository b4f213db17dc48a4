package dev.sluice.optimizeprocedure.index;

import dev.sluice.datafile.index.IndexDefinition;

/** How much of a version one index covers, and the room that it takes. */
public record IndexCoverage(IndexDefinition index, int segments, long bytes, long coveredFiles, long files) {}
