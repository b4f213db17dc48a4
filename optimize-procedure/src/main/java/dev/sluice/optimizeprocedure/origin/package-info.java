/**
 * The note in which a clone says what it was made from. Losing it costs a resumed run, never a file.
 */
package dev.sluice.optimizeprocedure.origin;
