package dev.sluice.plugin.write.merge;

import static com.google.common.base.Verify.verify;

import dev.sluice.datafile.read.DataFileReader;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.Selection;
import dev.sluice.log.pruning.Verdict;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.FileActions;
import io.trino.parquet.ParquetReaderOptions;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Removes files by the log alone. */
record WholeFiles(FileActions removals, FileCounts counts) {
    static WholeFiles remove(Snapshot read, FilePruner pruner, ParquetReaderOptions options) {
        long now = read.table().clock().millis();
        AtomicReference<FileCounts> counts = new AtomicReference<>(FileCounts.NONE);
        FileActions removals = FileActions.of(
                consumer -> read.scan(pruner, selection -> {
                    consumer.accept(removalsOf(selection, now));
                    counts.accumulateAndGet(
                            selection.positions().stream()
                                    .mapToObj(position -> count(
                                            read.storage(), selection.chunk().files(), position, options))
                                    .reduce(FileCounts.NONE, FileCounts::plus),
                            FileCounts::plus);
                }),
                consumer -> read.scan(pruner, selection -> consumer.accept(removalsOf(selection, now))));
        return new WholeFiles(removals, counts.get());
    }

    private static List<RemoveFile> removalsOf(Selection selection, long now) {
        return selection.positions().stream()
                .mapToObj(position -> {
                    RemoveFile removal = selection.chunk().files().removal(position, now);
                    verify(
                            selection.verdict(position) == Verdict.ALL_ROWS,
                            "The filter may match only some rows of %s",
                            removal.path());
                    return removal;
                })
                .toList();
    }

    /** A footer is opened only for a file whose rows the log does not count. */
    private static FileCounts count(TableStorage storage, FileChunk files, int position, ParquetReaderOptions options) {
        long size = files.size(position);
        long rowCount = files.rowCount(position)
                .orElseGet(() -> DataFileReader.rowCount(
                        storage.fileSystem(), storage.resolve(files.path(position)), size, options));
        return FileCounts.ofRemoved(
                rowCount - files.deletedRowCount(position),
                size,
                files.deletionVector(position).isPresent());
    }
}
