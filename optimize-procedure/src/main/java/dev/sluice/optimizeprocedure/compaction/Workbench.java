package dev.sluice.optimizeprocedure.compaction;

import dev.sluice.datafile.read.DataFileRange;
import dev.sluice.datafile.read.DataFileReader;
import dev.sluice.datafile.read.FilePages;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.datafile.sort.SortSettings;
import dev.sluice.datafile.write.WriterSettings;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * What a node brings to a rewrite.
 *
 * @param types the exact ones
 * @param filesAhead the most files that one task reads at once
 */
public record Workbench(
        TableStorage storage,
        TypeMapping types,
        ParquetReaderOptions readerOptions,
        WriterSettings writerSettings,
        SortSettings sortSettings,
        PageIndexerFactory pageIndexers,
        Executor executor,
        int filesAhead) {
    public Parallel parallel() {
        return new Parallel(executor, filesAhead);
    }

    /** Passes on the live rows of the row groups that start in a range of the file. */
    public void read(
            SourceFile file,
            long start,
            long length,
            ReadRequest request,
            MemoryContext memory,
            Consumer<SourcePage> consumer) {
        Location location = storage.resolve(file.path());
        DeletionVector deleted = file.deletionVector()
                .map(vector -> DeletionVectors.read(storage, vector, file.path()))
                .orElse(DeletionVector.EMPTY);
        DataFileRange range = new DataFileRange(
                location, file.size(), file.modificationTime(), start, length, deleted, file.rowCount());
        new FilePages(storage.fileSystem(), request, memory).forEach(range, () -> false, consumer);
    }

    public ReadRequest request(TableSchema schema, List<ColumnRef> columns, boolean withPositions) {
        ReadRequest request = ReadRequest.of(schema.mappingMode(), columns, types, readerOptions);
        return withPositions ? request.withRowPositions() : request;
    }

    /** Reads the footers of those files whose rows the log does not count. */
    public List<FileGroup> withRowCounts(List<FileGroup> groups) {
        List<SourceFile> unknown = groups.stream()
                .flatMap(group -> group.files().stream())
                .filter(file -> file.rowCount().isEmpty())
                .toList();
        Map<SourceFile, SourceFile> counted = new ConcurrentHashMap<>();
        parallel()
                .forEach(
                        unknown,
                        file -> counted.put(
                                file,
                                file.withRowCount(DataFileReader.rowCount(
                                        storage.fileSystem(),
                                        storage.resolve(file.path()),
                                        file.size(),
                                        readerOptions))));
        return groups.stream()
                .map(group -> new FileGroup(
                        group.partition(),
                        group.files().stream()
                                .map(file -> counted.getOrDefault(file, file))
                                .toList()))
                .toList();
    }
}
