package dev.sluice.optimizeprocedure.race;

import dev.sluice.datafile.read.DataFileRange;
import dev.sluice.datafile.read.DataFileReader;
import dev.sluice.datafile.read.FilePages;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.datafile.write.DeletionVectorWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.bounds.StatisticsDecoder;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.deletionvector.RecentVectors;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.Reconciler;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.optimizeprocedure.compaction.Partition;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import io.trino.filesystem.Location;
import io.trino.plugin.base.util.Closables;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The files of a table, as one commit that has lost a race reads and writes them. */
public final class Race {
    private static final long MAX_SCANNED_ROWS = 200_000_000;

    private final Snapshot read;
    private final Workbench bench;
    private final RecentVectors vectors;
    private final Map<String, Long> rowCounts = new HashMap<>();
    /** What the last attempt wrote, which serves the next wherever no winner has come between. */
    private final Map<FileRows, Optional<AddFile>> written = new HashMap<>();

    private long scannedRows;

    private Race(Snapshot read, Workbench bench, RecentVectors vectors) {
        this.read = read;
        this.bench = bench;
        this.vectors = vectors;
    }

    /** @param shownTypes those of the catalog, in which the operation's filters are */
    public static Reconciler reconciler(
            Snapshot read, StagedOperation loser, Workbench bench, TypeMapping shownTypes, RecentVectors vectors) {
        Race race = new Race(read, bench, vectors);
        return loser.kind().changesRows()
                ? new RowChangeReconciler(race, loser, new ReadRows(race, loser.reads(), shownTypes))
                : new RewriteReconciler(race, loser);
    }

    Snapshot read() {
        return read;
    }

    Workbench bench() {
        return bench;
    }

    long now() {
        return read.table().clock().millis();
    }

    Partition partition(AddFile file) {
        return Partition.of(read.schema(), file.partitionValues());
    }

    DeletionVector deleted(AddFile file) {
        return vectors.deletedRows(read.storage(), file);
    }

    FileRows live(AddFile file) {
        return new FileRows(file, DeletionVector.firstRows(rowCount(file)).minus(deleted(file)));
    }

    long liveCount(AddFile file) {
        return rowCount(file) - file.deletedRows();
    }

    private long rowCount(AddFile file) {
        return rowCounts.computeIfAbsent(
                file.path(),
                path -> file.stats()
                        .map(StatisticsDecoder::rowCount)
                        .filter(count -> count != StatisticsDecoder.UNKNOWN_ROW_COUNT)
                        .orElseGet(() -> DataFileReader.rowCount(
                                read.storage().fileSystem(),
                                read.storage().resolve(path),
                                file.size(),
                                bench.readerOptions())));
    }

    /** Passes on a file's pages, with its deleted rows. */
    void scan(AddFile file, ReadRequest request, BooleanSupplier done, Consumer<SourcePage> consumer) {
        TableStorage storage = read.storage();
        DataFileRange range = DataFileRange.whole(
                storage.resolve(file.path()), file.size(), file.modificationTime(), OptionalLong.of(rowCount(file)));
        new FilePages(storage.fileSystem(), request, MemoryContext.NO_LIMIT).forEach(range, done, page -> {
            if (Thread.currentThread().isInterrupted()) {
                throw new TrinoException(
                        StandardErrorCode.USER_CANCELED, "The statement was cancelled while it waited to commit");
            }
            scannedRows += page.getPositionCount();
            if (scannedRows > MAX_SCANNED_ROWS) {
                throw new TooMuchWorkException();
            }
            consumer.accept(page);
        });
    }

    /** The files' entries with those rows deleted too. A file that has no row left has none. */
    List<AddFile> without(Collection<FileRows> ended, Consumer<List<Location>> own) {
        written.keySet().retainAll(Set.copyOf(ended));
        List<FileRows> missing =
                ended.stream().filter(rows -> !written.containsKey(rows)).toList();
        if (!missing.isEmpty()) {
            writeVectors(missing);
            own.accept(entries(missing).stream()
                    .flatMap(file -> file.deletionVector().stream())
                    .flatMap(vector -> DeletionVectors.location(read.storage(), vector).stream())
                    .distinct()
                    .toList());
        }
        return entries(ended);
    }

    private List<AddFile> entries(Collection<FileRows> ended) {
        return ended.stream().map(written::get).flatMap(Optional::stream).toList();
    }

    private void writeVectors(List<FileRows> ended) {
        DeletionVectorWriter writer = new DeletionVectorWriter(read.storage());
        try {
            ended.forEach(rows -> written.put(rows, writeVector(writer, rows)));
            writer.finish();
        } catch (RuntimeException e) {
            throw Closables.closeAllSuppress(e, writer::abort);
        }
    }

    private Optional<AddFile> writeVector(DeletionVectorWriter writer, FileRows ended) {
        AddFile file = ended.file();
        DeletionVector all = deleted(file).union(ended.rows());
        if (all.cardinality() == rowCount(file)) {
            return Optional.empty();
        }
        DeletionVectorDescriptor descriptor = writer.write(all);
        vectors.remember(read.storage(), descriptor, all);
        return Optional.of(file.withDeletionVector(descriptor, rowCount(file)));
    }
}
