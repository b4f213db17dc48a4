package dev.sluice.optimizeprocedure.compaction;

import dev.sluice.optimizeprocedure.clustering.Tiling;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Divides the partitions of a rewrite into tasks, one partition at a time. */
public final class TaskPlanner {
    /** Each task may end on a file below the target, so a low target gets many files from each. */
    private static final long MIN_PACKED_BYTES = 128L << 20;

    /** A partition with a smaller share of the work is one task: the others keep the cluster busy. */
    private static final int MAX_SCATTERED_PARTITIONS = 128;

    /** For all partitions together, which bounds what the coordinator reads. */
    private static final int MAX_PROBES = 1024;

    /** A task travels to its worker in one request. */
    private static final int FILES_PER_TASK = 50_000;

    private final Workbench bench;
    private final Rewrite rewrite;
    private final long totalBytes;
    private final long bytesPerReader;
    private long nextBucket;

    public TaskPlanner(Workbench bench, Rewrite rewrite, List<FileGroup> partitions, long bytesPerReader) {
        this.bench = bench;
        this.rewrite = rewrite;
        this.totalBytes = partitions.stream().mapToLong(FileGroup::bytes).sum();
        this.bytesPerReader = Math.max(1, bytesPerReader);
    }

    /** May read a sample of the partition. */
    public List<RewriteTask> tasks(FileGroup partition, BooleanSupplier cancelled) {
        int fewestTasks = Math.ceilDiv(partition.files().size(), FILES_PER_TASK);
        if (!rewrite.goal().arrangement().movesRows()) {
            int count = FileCutter.count(
                    rewrite.expectedBytes(partition),
                    Math.max(MIN_PACKED_BYTES, rewrite.goal().targetBytes()));
            return tasks(partition.divide(Math.max(fewestTasks, count)), Optional.empty());
        }
        int buckets = rewrite.expectedFiles(partition);
        double share = (double) partition.bytes() / totalBytes;
        if (fewestTasks == 1 && (buckets == 1 || share * MAX_SCATTERED_PARTITIONS < 1)) {
            return tasks(List.of(partition), Optional.empty());
        }
        Tiling tiling = new KeySampler(bench, rewrite)
                .tile(partition, buckets, (long) Math.ceil(share * MAX_PROBES), cancelled);
        RewriteTask.Scatter scatter = new RewriteTask.Scatter(tiling, nextBucket, rewrite.output(partition));
        nextBucket += tiling.bucketCount();
        long readers = Math.max(fewestTasks, Math.ceilDiv(partition.bytes(), bytesPerReader));
        return tasks(partition.divide(readers), Optional.of(scatter));
    }

    private static List<RewriteTask> tasks(List<FileGroup> groups, Optional<RewriteTask.Scatter> scatter) {
        return groups.stream().map(group -> new RewriteTask(group, scatter)).toList();
    }
}
