/**
 * Moves the paths that a query takes into variants, and its conditions on them, into the scan. Whatever can fail stays
 * with Trino, which alone knows in which rows it is evaluated.
 */
package dev.sluice.plugin.read.paths;
