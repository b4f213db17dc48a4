package dev.sluice.optimizeprocedure.clone;

import java.util.OptionalLong;

/**
 * One file that a deep clone needs.
 *
 * @param source as the source's log spells it
 * @param target below the clone's root, and not escaped
 * @param size empty for a file of deletion vectors, whose size the log does not give
 */
public record FileCopy(String source, String target, OptionalLong size) {}
