/** Writes checkpoints, and decides when. A table is right without them, so a failure here never fails a commit. */
package dev.sluice.log.checkpoint;
