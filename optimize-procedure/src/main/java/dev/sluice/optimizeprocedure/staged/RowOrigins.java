package dev.sluice.optimizeprocedure.staged;

import dev.sluice.datafile.column.RowTracking;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.bounds.StatisticsDecoder;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;

/**
 * Leads from each row in a transaction's new files to the row of the table that it came from. The two columns of row
 * tracking tell that: a row without an id was inserted, one with an id but no version was updated, and one with both was
 * only copied. A table that tracks no rows gets such columns and ids for the one transaction.
 */
public final class RowOrigins {
    private static final long MAX_UNCOUNTED_ROWS = 1L << 40;

    private final RowTracking columns;
    private final boolean tracked;
    private final Set<String> newPaths = new HashSet<>();
    private final Set<String> insertedPaths = new HashSet<>();
    private final Map<String, Long> firstIds = new HashMap<>();
    private long nextId;

    public RowOrigins(TableHeader table) {
        Optional<RowTracking> own = RowTracking.of(table);
        this.tracked = own.isPresent();
        // The columns stay in committed files, where a later transaction must not take them for its own.
        UUID transaction = UUID.randomUUID();
        this.columns =
                own.orElseGet(() -> new RowTracking("_origin-row-" + transaction, "_origin-version-" + transaction));
    }

    public RowTracking columns() {
        return columns;
    }

    public synchronized void add(StagedOperation statement) {
        statement
                .actions(AddFile.class)
                .filter(file -> file.deletionVector().isEmpty())
                .map(AddFile::path)
                .forEach(path -> {
                    newPaths.add(path);
                    if (statement.kind() == OperationKind.WRITE) {
                        insertedPaths.add(path);
                    }
                });
    }

    /** A file as the scan of a statement's target must see it. */
    public synchronized AddFile withIds(AddFile file) {
        if (tracked || newPaths.contains(file.path())) {
            return file;
        }
        if (firstIds.putIfAbsent(file.path(), nextId) == null) {
            long rows = file.stats().map(StatisticsDecoder::rowCount).orElse(StatisticsDecoder.UNKNOWN_ROW_COUNT);
            nextId = Math.addExact(nextId, rows < 0 ? MAX_UNCOUNTED_ROWS : rows);
        }
        return file.withRowIds(firstIds.get(file.path()), 0);
    }

    /** Empty for a file of the table from which no statement can have taken a row along. */
    synchronized OptionalLong firstId(RemoveFile file) {
        if (tracked) {
            return file.baseRowId();
        }
        Long id = firstIds.get(file.path());
        return id == null ? OptionalLong.empty() : OptionalLong.of(id);
    }

    synchronized boolean isNew(AddFile file) {
        return newPaths.contains(file.path());
    }

    synchronized boolean hasOnlyInsertedRows(AddFile file) {
        return insertedPaths.contains(file.path());
    }
}
