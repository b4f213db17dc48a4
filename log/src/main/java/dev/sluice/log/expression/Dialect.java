package dev.sluice.log.expression;

/** Whose SQL a stored expression is written in. */
enum Dialect {
    SPARK,
    /** A backslash escapes nothing, and {@link DeltaRsFunctions} has its functions. */
    DELTA_RS
}
