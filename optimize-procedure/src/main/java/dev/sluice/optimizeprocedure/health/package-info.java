/**
 * What a table needs, and the statements that would give it that. Plain values only.
 */
package dev.sluice.optimizeprocedure.health;
