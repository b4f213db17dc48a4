/**
 * Rewrites of data files, for optimize and for compaction in the background: which files to take, how to divide the
 * work, and the reading and writing. A rewrite copies values exactly as they are stored, and commits only if every
 * partition has kept its rows.
 */
package dev.sluice.optimizeprocedure.compaction;
