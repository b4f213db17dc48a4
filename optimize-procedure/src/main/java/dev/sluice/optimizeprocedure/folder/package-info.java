/**
 * A table's folder: how logs spell the paths in it, and what else may lie in it or around it. Whatever cannot be proved
 * to be nobody's counts as someone's data.
 */
package dev.sluice.optimizeprocedure.folder;
