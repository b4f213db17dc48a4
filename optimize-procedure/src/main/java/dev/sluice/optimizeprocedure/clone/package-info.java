/**
 * Deep and shallow clones: what the clone's log says, and the copying of files. A clone is one commit, and every step
 * before it can be repeated, so that the next run completes one that was interrupted.
 */
package dev.sluice.optimizeprocedure.clone;
