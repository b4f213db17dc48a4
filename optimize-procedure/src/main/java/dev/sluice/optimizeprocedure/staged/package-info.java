/**
 * Completes the files of a transaction of several statements, just before its commit: it writes their one change feed,
 * and packs their small files. It changes no row, and replaces only files that nobody else has seen.
 */
package dev.sluice.optimizeprocedure.staged;
