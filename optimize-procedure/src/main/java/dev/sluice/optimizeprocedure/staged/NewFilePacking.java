package dev.sluice.optimizeprocedure.staged;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.optimizeprocedure.compaction.FileGroup;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.optimizeprocedure.compaction.GroupRewriter;
import dev.sluice.optimizeprocedure.compaction.Partition;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import dev.sluice.optimizeprocedure.compaction.RewriteResult;
import dev.sluice.optimizeprocedure.compaction.SourceFile;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.optimizeprocedure.compaction.Written;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Packs the small files that the statements of a transaction wrote to one partition, so that no reader ever meets them. */
public final class NewFilePacking {
    private static final long SMALL_BYTES = 4 << 20;
    /** The client waits for it, and cannot cancel it. */
    private static final long MAX_BYTES = 512 << 20;

    private NewFilePacking() {}

    /**
     * Returns the removes and adds to stage.
     *
     * @param own is given each new file as soon as it is complete
     */
    public static List<Action> pack(
            Workbench bench,
            TableHeader header,
            Goal goal,
            RowOrigins origins,
            StagedOperation net,
            Consumer<List<AddFile>> own) {
        List<AddFile> newFiles =
                net.actions(AddFile.class).filter(origins::isNew).toList();
        Set<String> small = smallest(newFiles, Math.min(SMALL_BYTES, goal.smallBytes()));
        Map<Partition, List<AddFile>> byPartition = newFiles.stream()
                .filter(file -> small.contains(file.path()))
                .collect(groupingBy(file -> Partition.of(header.schema(), file.partitionValues())));

        List<Action> actions = new ArrayList<>();
        List<FileGroup> groups = new ArrayList<>();
        byPartition.forEach((partition, files) -> {
            if (files.size() > 1 || files.getFirst().deletionVector().isPresent()) {
                groups.add(new FileGroup(partition, List.copyOf(Lists.transform(files, SourceFile::of))));
                files.forEach(file -> actions.add(file.remove(file.modificationTime(), true)));
            }
        });
        Rewrite rewrite = Rewrite.of(header, goal);
        Written packed = Written.sum(bench.parallel().map(groups, group -> {
            Written written = new GroupRewriter(bench, rewrite, group).run(() -> false);
            own.accept(written.files());
            return written;
        }));
        new RewriteResult(header, goal, groups, packed).check();
        actions.addAll(packed.files());
        return actions;
    }

    private static Set<String> smallest(List<AddFile> files, long maxFileBytes) {
        Set<String> paths = new HashSet<>();
        long bytes = 0;
        for (AddFile file :
                files.stream().sorted(Comparator.comparingLong(AddFile::size)).toList()) {
            bytes += file.size();
            if (file.size() <= maxFileBytes && bytes <= MAX_BYTES) {
                paths.add(file.path());
            }
        }
        return paths;
    }
}
