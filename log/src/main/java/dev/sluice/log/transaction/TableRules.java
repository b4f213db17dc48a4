package dev.sluice.log.transaction;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static dev.sluice.log.features.TableConfiguration.APPEND_ONLY;
import static dev.sluice.log.features.TableConfiguration.DELETION_VECTORS;
import static dev.sluice.log.features.TableConfiguration.SYMLINK_MANIFEST;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import io.trino.spi.TrinoException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * What a table demands of a commit. Each attempt to commit checks all of it against the newest version. The public
 * methods let a statement ask early, to spare its work. Rules on the values of rows are kept where files are written.
 */
public final class TableRules {
    private TableRules() {}

    /** What can be told from an operation's kind alone. */
    public static void check(TableHeader table, OperationKind kind) {
        checkProtocol(table, kind);
        if (kind.replacesTable()
                || kind == OperationKind.UPDATE
                || kind == OperationKind.DELETE
                || kind == OperationKind.TRUNCATE) {
            checkRemovals(table, kind, 1);
        }
    }

    /** Refuses to take the rows of so many files out of an append-only table. */
    public static void checkRemovals(TableHeader table, OperationKind kind, long files) {
        // The replica of an append-only table is append-only too, and must follow its source's compactions.
        if (files > 0
                && kind != OperationKind.REPLICA_REFRESH
                && table.configuration().isEnabled(APPEND_ONLY)) {
            throw appendOnlyViolation(kind, files);
        }
    }

    public static TrinoException appendOnlyViolation(OperationKind kind, long files) {
        String message;
        if (kind.replacesTable()) {
            message = "Cannot replace a table that is append-only (%s)".formatted(APPEND_ONLY);
        } else if (kind.changesRows()) {
            message = "Cannot modify rows from a table with '%s' set to true".formatted(APPEND_ONLY);
        } else {
            message = "Cannot remove %s files from a table that is append-only (%s)".formatted(files, APPEND_ONLY);
        }
        return new TrinoException(NOT_SUPPORTED, message);
    }

    /** @param previous the version that the commit follows; empty for a new table */
    static void check(Optional<Snapshot> previous, StagedOperation change, TableHeader after) {
        previous.map(Snapshot::header).ifPresent(before -> {
            check(before, change.kind());
            checkRemovals(before, change.kind(), change.removalsOfData());
        });
        checkProtocol(after, change.kind());
        if (after.configuration().isEnabled(SYMLINK_MANIFEST)) {
            checkListable(previous, change, after);
        }
    }

    private static void checkProtocol(TableHeader table, OperationKind kind) {
        // These write no rows and no definition of their own, so they need only know each feature.
        if (kind.isHistoryOnly() || kind.copiesVersion()) {
            Protocols.checkMaintainable(table.protocol());
        } else {
            Protocols.checkWritable(table.protocol(), table.metadata());
        }
    }

    /** Whoever reads a symlink manifest takes each file whole, and finds its columns by name. */
    private static void checkListable(Optional<Snapshot> previous, StagedOperation change, TableHeader after) {
        Optional<TableHeader> listedBefore = previous.map(Snapshot::header)
                .filter(before -> before.configuration().isEnabled(SYMLINK_MANIFEST));
        // Another engine may have left the table so. It can then still be altered and vacuumed.
        Predicate<Predicate<TableHeader>> brings =
                fault -> fault.test(after) && listedBefore.filter(fault).isEmpty();
        Predicate<TableHeader> isMapped = table -> table.schema().mappingMode() != ColumnMappingMode.NONE;
        if (brings.test(isMapped) || (isMapped.test(after) && change.namesFiles())) {
            throw unlistable("column mapping", "");
        }
        if (brings.test(table -> table.configuration().isEnabled(DELETION_VECTORS)) || change.addsVectors()) {
            throw unlistable("deletion vectors", ", or do without deletion vectors");
        }
        if (listedBefore.isEmpty()
                && previous.filter(snapshot -> keepsVectors(snapshot, change)).isPresent()) {
            throw unlistable(
                    "the deletion vectors that its files still have", ", or first rewrite those files with optimize");
        }
    }

    private static boolean keepsVectors(Snapshot previous, StagedOperation change) {
        if (!previous.header().supports(TableFeature.DELETION_VECTORS)) {
            return false;
        }
        Set<String> removed =
                change.actions(RemoveFile.class).map(RemoveFile::path).collect(toImmutableSet());
        AtomicBoolean found = new AtomicBoolean();
        previous.scanAll(chunk -> found.compareAndSet(
                false,
                chunk.live().stream()
                        .filter(position ->
                                chunk.files().deletionVector(position).isPresent())
                        .mapToObj(chunk.files()::path)
                        .anyMatch(path ->
                                !removed.contains(path) && !change.streamed().touches(path))));
        return found.get();
    }

    private static TrinoException unlistable(String obstacle, String otherWay) {
        return new TrinoException(
                NOT_SUPPORTED,
                "Readers of symlink manifests would get wrong rows from a table with %s. Set %s to false%s"
                        .formatted(obstacle, SYMLINK_MANIFEST, otherWay));
    }
}
