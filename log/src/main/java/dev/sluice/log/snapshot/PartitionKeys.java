package dev.sluice.log.snapshot;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Suppliers;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.error.Failures;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogSegment;
import dev.sluice.log.table.DeltaTable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Holds the keys of a file's partition values against the table's partition columns. Some writers leave out the key of
 * a NULL, so a missing key is a fault only beside one that is no partition column.
 */
public final class PartitionKeys {
    private final Set<String> expected;
    private final Supplier<Set<String>> dataColumns;

    public PartitionKeys(TableSchema schema) {
        this.expected = names(schema, schema.partitionColumns());
        this.dataColumns = Suppliers.memoize(() -> names(schema, schema.dataColumns()));
    }

    private static Set<String> names(TableSchema schema, List<DeltaField> columns) {
        return lowerCase(columns.stream()
                .map(column -> column.physicalName(schema.mappingMode()))
                .toList());
    }

    private static Set<String> lowerCase(Collection<String> names) {
        return names.stream().map(name -> name.toLowerCase(ENGLISH)).collect(toImmutableSet());
    }

    /** Checks one action of a log file. */
    public void check(DeltaTable table, String logFile, String path, Set<String> keys) {
        if (!fit(keys)) {
            throw misfit(table, logFile, path, keys);
        }
    }

    /** Checks the live files of a chunk that came from a segment. */
    void check(DeltaTable table, LogSegment segment, LiveChunk chunk) {
        FileChunk files = chunk.files();
        if (allFit(files.partitions().keys())) {
            return;
        }
        chunk.live().stream().forEach(position -> {
            Set<String> keys = files.partitionValues(position).keySet();
            if (!fit(keys)) {
                throw misfit(table, source(table, segment, files.path(position)), files.path(position), keys);
            }
        });
    }

    /** Whether every file fits that has only some of these keys. */
    boolean allFit(Set<String> keys) {
        return expected.containsAll(lowerCase(keys));
    }

    private boolean fit(Set<String> spelled) {
        if (expected.containsAll(spelled)) {
            return true;
        }
        Set<String> keys = lowerCase(spelled);
        return expected.containsAll(keys)
                || (keys.containsAll(expected) && keys.stream().noneMatch(dataColumns.get()::contains));
    }

    private static String source(DeltaTable table, LogSegment segment, String path) {
        AtomicBoolean found = new AtomicBoolean();
        for (LogFile delta : segment.deltas().reversed()) {
            JsonActionReader.read(table, delta, Set.of(ActionKind.ADD), action -> {
                found.set(((AddFile) action).path().equals(path));
                return !found.get();
            });
            if (found.get()) {
                return delta.name();
            }
        }
        return segment.likeliestFault();
    }

    private DamagedLogException misfit(DeltaTable table, String logFile, String path, Set<String> keys) {
        return new DamagedLogException(
                logFile,
                Failures.readFailure(
                        "log file",
                        table.logFile(logFile),
                        SLUICE_INVALID_LOG,
                        new IllegalArgumentException(
                                "the file %s has partition values for %s, and the table is partitioned by %s"
                                        .formatted(path, keys, expected))));
    }
}
