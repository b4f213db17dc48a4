package dev.sluice.optimizeprocedure.vacuum;

public enum VacuumMode {
    /** Lists the folder, and so finds files that no commit ever named. */
    FULL,
    /** Looks only at the files that commits have retired. */
    LITE
}
