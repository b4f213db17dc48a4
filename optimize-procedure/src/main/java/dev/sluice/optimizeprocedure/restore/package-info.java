/**
 * Gives a table the files and the definition of another version, for a restore and for a clone that replaces a table.
 * What belongs to the table's own history never goes back: its counters, its commit times and how long it is kept.
 */
package dev.sluice.optimizeprocedure.restore;
