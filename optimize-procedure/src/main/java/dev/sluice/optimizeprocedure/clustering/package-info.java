/**
 * The order that a rewrite gives rows: which file each goes to, and where in it. Only the order of values counts here,
 * and nothing here reads or writes a file.
 */
package dev.sluice.optimizeprocedure.clustering;
