package dev.sluice.log.transaction;

import static dev.sluice.log.features.TableConfiguration.APPEND_ONLY;
import static dev.sluice.log.features.TableConfiguration.SYMLINK_MANIFEST;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.manifest.ManifestRules;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.Maintenance;
import io.trino.spi.TrinoException;
import java.util.Optional;
import java.util.Set;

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

    /** Refuses maintenance that the table's catalog keeps to itself. */
    static void checkAllowed(DeltaTable table, OperationKind kind) {
        if (kind == OperationKind.OPTIMIZE) {
            Maintenance.DATA_REORGANIZATION.checkAllowed(table);
        } else if (kind == OperationKind.VACUUM_START) {
            Maintenance.DATA_CLEANUP.checkAllowed(table);
        }
    }

    /** Refuses to take the rows of so many files out of an append-only table. */
    public static void checkRemovals(TableHeader table, OperationKind kind, long files) {
        if (files > 0 && forbidsRemovals(table, kind)) {
            throw appendOnlyViolation(kind, files);
        }
    }

    public static boolean forbidsRemovals(TableHeader table, OperationKind kind) {
        // The replica of an append-only table is append-only too, and must follow its source's compactions.
        return kind != OperationKind.REPLICA_REFRESH && table.configuration().isEnabled(APPEND_ONLY);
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
    static void check(DeltaTable table, Optional<Snapshot> previous, StagedOperation change, TableHeader after) {
        previous.map(Snapshot::header).ifPresent(before -> {
            check(before, change.kind());
            checkRemovals(before, change.kind(), change.removalsOfData());
        });
        checkProtocol(after, change.kind());
        checkAllowed(table, change.kind());
        after.checkReachedRightly(table);
        TableHeader.requirements(table, previous.map(Snapshot::header))
                .ifPresent(required -> required.check(after.protocol(), after.metadata()));
        if (after.configuration().isEnabled(SYMLINK_MANIFEST)) {
            ManifestRules.check(previous, change, after);
        }
    }

    private static void checkProtocol(TableHeader table, OperationKind kind) {
        // These write no rows and no definition of their own, so they need only know each feature.
        if (kind.isHistoryOnly() || kind.copiesVersion()) {
            Protocols.checkMaintainable(table.protocol());
        } else if (kind == OperationKind.DROP_FEATURE
                && table.supports(TableFeature.COORDINATED_COMMITS)
                && table.configuration()
                        .get(TableConfiguration.COMMIT_COORDINATOR)
                        .isEmpty()) {
            // Without a coordinator, the folder decides the next commit.
            Protocols.checkWritable(
                    Protocols.without(table.protocol(), TableFeature.COORDINATED_COMMITS, Set.of()), table.metadata());
        } else {
            Protocols.checkWritable(table.protocol(), table.metadata());
        }
    }
}
