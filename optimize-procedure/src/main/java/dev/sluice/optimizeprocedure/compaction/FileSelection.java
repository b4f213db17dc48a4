package dev.sluice.optimizeprocedure.compaction;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.compaction.SelectionRules.Kind;
import dev.sluice.optimizeprocedure.compaction.SelectionRules.Totals;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The files of a snapshot that a goal takes. One pass counts them, and a second lists those of the partitions that are due. */
public final class FileSelection {
    private final Snapshot snapshot;
    private final SelectionRules rules;
    private final Scan scan;

    private final Map<Partition, Map<Kind, Totals>> counted = new ConcurrentHashMap<>();
    private final Map<Partition, Set<Kind>> chosen = new HashMap<>();

    private interface Scan {
        void run(BiConsumer<LiveChunk, BitSet> files);
    }

    private interface Visitor {
        void visit(Partition partition, Kind kind, AddFile file, OptionalLong rowCount);
    }

    private FileSelection(Snapshot snapshot, Goal goal, Scan scan, Predicate<Partition> partitions) {
        this.snapshot = snapshot;
        this.rules = new SelectionRules(snapshot.header(), goal);
        this.scan = scan;

        visit(
                partitions,
                (partition, kind, file, _) -> counted.computeIfAbsent(partition, _ -> new ConcurrentHashMap<>())
                        .merge(kind, new Totals(1, file.size()), Totals::plus));
        counted.forEach((partition, kinds) -> chosen.put(partition, Set.copyOf(rules.choose(kinds))));
        chosen.values().removeIf(Set::isEmpty);
    }

    public static FileSelection of(Snapshot snapshot, Goal goal, Predicate<Partition> partitions) {
        return new FileSelection(
                snapshot, goal, files -> snapshot.scanAll(chunk -> files.accept(chunk, chunk.live())), partitions);
    }

    public static FileSelection matching(Snapshot snapshot, Goal goal, FilePruner pruner) {
        return new FileSelection(
                snapshot,
                goal,
                files -> snapshot.scan(pruner, selection -> files.accept(selection.chunk(), selection.positions())),
                _ -> true);
    }

    public long fileCount() {
        return chosen.entrySet().stream()
                .flatMap(partition -> partition.getValue().stream().map(counted.get(partition.getKey())::get))
                .mapToLong(Totals::files)
                .sum();
    }

    /** Of the files that the goal looks at. Empty unless the table has clustering keys. */
    OptionalLong unclusteredBytes() {
        if (!rules.isClustered()) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(counted.values().stream()
                .flatMap(kinds -> Maps.filterKeys(kinds, kind -> kind.batch().isEmpty()).values().stream())
                .mapToLong(Totals::bytes)
                .sum());
    }

    /** A group for each partition. The same snapshot and goal always give the same list. */
    public List<FileGroup> all() {
        return list(Long.MAX_VALUE);
    }

    /** As many of the smallest files as fit, from the partitions that have the most. */
    public List<FileGroup> within(long maxBytes, int maxFiles) {
        List<FileGroup> groups = new ArrayList<>();
        long left = maxBytes;
        for (FileGroup group : list(maxFiles).stream()
                .sorted(Comparator.comparing(candidate -> -candidate.files().size()))
                .toList()) {
            Set<SourceFile> fitting = new HashSet<>();
            long bytes = 0;
            for (SourceFile file : group.files().stream()
                    .sorted(Comparator.comparing(SourceFile::size))
                    .toList()) {
                if (file.size() <= left - bytes) {
                    fitting.add(file);
                    bytes += file.size();
                }
            }
            if (fitting.size() > 1 || fitting.stream().anyMatch(file -> file.deletedRows() > 0)) {
                groups.add(new FileGroup(
                        group.partition(),
                        group.files().stream().filter(fitting::contains).toList()));
                left -= bytes;
            }
        }
        return groups;
    }

    private List<FileGroup> list(long maxFiles) {
        if (chosen.isEmpty()) {
            return List.of();
        }
        // Whole partitions as far as they go: a few files of each might leave nothing to pack.
        Set<Partition> listed = new HashSet<>();
        long expected = 0;
        for (Partition partition : chosen.keySet()) {
            if (expected < maxFiles) {
                listed.add(partition);
                expected += chosen.get(partition).stream()
                        .mapToLong(kind -> counted.get(partition).get(kind).files())
                        .sum();
            }
        }
        Map<Partition, Queue<SourceFile>> files = new ConcurrentHashMap<>();
        AtomicLong count = new AtomicLong();
        visit(listed::contains, (partition, kind, file, rowCount) -> {
            if (chosen.get(partition).contains(kind) && count.incrementAndGet() <= maxFiles) {
                files.computeIfAbsent(partition, _ -> new ConcurrentLinkedQueue<>())
                        .add(SourceFile.of(file, rowCount));
            }
        });
        Comparator<SourceFile> byAge =
                Comparator.comparing(SourceFile::modificationTime).thenComparing(SourceFile::path);
        return files.entrySet().stream()
                .map(partition -> new FileGroup(
                        partition.getKey(),
                        partition.getValue().stream().sorted(byAge).toList()))
                .sorted(Comparator.comparing(group -> group.files().getFirst(), byAge))
                .toList();
    }

    private void visit(Predicate<Partition> wanted, Visitor visitor) {
        scan.run((chunk, positions) -> {
            FileChunk files = chunk.files();
            Supplier<IntFunction<AddFile>> actions = Suppliers.memoize(files::actions);
            Map<Integer, Partition> known = new HashMap<>();
            positions.stream()
                    .filter(position -> rules.mayTake(files, position))
                    .forEach(position -> {
                        Partition partition = known.computeIfAbsent(
                                files.partitions().partitionOf(position),
                                index -> Partition.of(
                                        snapshot.schema(), files.partitions().values(index)));
                        if (wanted.test(partition)) {
                            AddFile file = actions.get().apply(position);
                            rules.kind(files, position, file)
                                    .ifPresent(kind -> visitor.visit(partition, kind, file, files.rowCount(position)));
                        }
                    });
        });
    }
}
