package dev.sluice.optimizeprocedure.compaction;

import dev.sluice.optimizeprocedure.clustering.Placement;
import dev.sluice.optimizeprocedure.clustering.Tiling;
import java.util.Optional;

/**
 * Files for one worker to read.
 *
 * @param scatter empty if it also writes their rows; else they go to the writers of their buckets
 */
public record RewriteTask(FileGroup group, Optional<Scatter> scatter) {
    /** What all tasks of one partition share. Its buckets are numbered on from those of the partition before. */
    public record Scatter(Tiling tiling, long firstBucket, Rewrite.Output output) {
        public Placement placement(Workbench bench, Rewrite rewrite) {
            return new Placement(
                    rewrite.goal().arrangement(),
                    rewrite.schema(),
                    rewrite.pageTypes(bench.types()),
                    tiling,
                    firstBucket);
        }
    }
}
