/**
 * Row-level concurrency: carries a change of rows, or a compaction, past commits that changed the same files. It works on
 * the coordinator, with bounded effort. Whatever it cannot prove independent is a conflict.
 */
package dev.sluice.optimizeprocedure.race;
