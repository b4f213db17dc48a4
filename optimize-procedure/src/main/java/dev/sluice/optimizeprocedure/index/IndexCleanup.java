package dev.sluice.optimizeprocedure.index;

/** @param bytesRemoved less what was written in their place */
public record IndexCleanup(long segmentsRemoved, long bytesRemoved) {}
