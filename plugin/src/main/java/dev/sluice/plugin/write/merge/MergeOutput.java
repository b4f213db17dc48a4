package dev.sluice.plugin.write.merge;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.io.Closer;
import dev.sluice.datafile.column.RowTracking;
import dev.sluice.datafile.write.ChangeType;
import dev.sluice.datafile.write.DeletionVectorWriter;
import dev.sluice.datafile.write.FileKind;
import dev.sluice.datafile.write.SortingWriter;
import dev.sluice.datafile.write.TableWriter;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.write.FileWriters;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.ConnectorSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The files that one writer of a statement makes. Its pages hold all of the table's columns in their exact types. */
final class MergeOutput {
    private final boolean tracksRows;
    private final SortingWriter data;
    private final Optional<TableWriter> changes;
    private final DeletionVectorWriter vectors;
    private final MergeMemory memory;

    MergeOutput(ConnectorSession session, Merge merge, TableStorage storage, FileWriters writers) {
        this.tracksRows = merge.tracking().isPresent();
        FileKind kind = merge.tracking()
                .map(RowTracking::columns)
                .map(FileKind::dataWith)
                .orElse(FileKind.DATA);
        this.data = writers.sorted(session, storage, merge.destination(), kind);
        this.changes = merge.changeFeed()
                ? Optional.of(writers.unsorted(session, storage, merge.destination(), FileKind.CHANGES))
                : Optional.empty();
        this.memory = new MergeMemory(writers.sorting().sortSettings(session).pool());
        this.vectors = new DeletionVectorWriter(storage);
    }

    void insert(Page rows) {
        write(rows, fresh(rows), fresh(rows), Map.of());
        recordChange(rows, ChangeType.INSERT, Map.of());
    }

    void update(Page rows, Block stableIds, Map<String, String> spelledPartition) {
        write(rows, stableIds, fresh(rows), spelledPartition);
        recordChange(rows, ChangeType.UPDATE_POSTIMAGE, spelledPartition);
    }

    /** The ids and versions are dropped unless the table tracks rows. */
    void write(Page rows, Block stableIds, Block commitVersions, Map<String, String> spelledPartition) {
        data.write(tracksRows ? rows.appendColumn(stableIds).appendColumn(commitVersions) : rows, spelledPartition);
    }

    /** Row ids or commit versions that are left to the commit. */
    static Block fresh(Page rows) {
        return RunLengthEncodedBlock.create(BIGINT, null, rows.getPositionCount());
    }

    void recordChange(Page rows, ChangeType type, Map<String, String> spelledPartition) {
        changes.ifPresent(writer -> writer.write(
                rows.appendColumn(RunLengthEncodedBlock.create(VARCHAR, type.text(), rows.getPositionCount())),
                spelledPartition));
    }

    DeletionVectorDescriptor write(DeletionVector vector) {
        return vectors.write(vector);
    }

    MergeMemory memory() {
        return memory;
    }

    void endDataFiles() {
        data.closeFiles();
    }

    List<Action> finish() {
        List<Action> written = new ArrayList<>(data.finish());
        changes.ifPresent(writer -> writer.finish()
                .forEach(file -> written.add(new ChangeFile(file.path(), file.partitionValues(), file.size()))));
        vectors.finish();
        memory.release();
        return written;
    }

    void abort() {
        try (Closer closer = Closer.create()) {
            closer.register(memory::release);
            closer.register(data::abort);
            changes.ifPresent(writer -> closer.register(writer::abort));
            closer.register(vectors::abort);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long writtenBytes() {
        return data.writtenBytes() + changes.map(TableWriter::writtenBytes).orElse(0L) + vectors.writtenBytes();
    }
}
