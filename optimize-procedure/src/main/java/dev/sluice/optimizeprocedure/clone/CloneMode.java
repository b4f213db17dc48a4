package dev.sluice.optimizeprocedure.clone;

public enum CloneMode {
    /** Copies the files. */
    DEEP,
    /** Names the source's files. */
    SHALLOW
}
