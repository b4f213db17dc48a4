package dev.sluice.optimizeprocedure.source;

public enum SourceFormat {
    CSV,
    JSON,
    PARQUET
}
