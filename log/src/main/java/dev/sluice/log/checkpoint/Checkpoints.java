package dev.sluice.log.checkpoint;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CheckpointMetadata;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.checkpoint.write.CheckpointFileWriter;
import dev.sluice.log.error.Failures;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.replay.LastCheckpoint;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.table.DeltaTable;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Writes a version's state as a classic checkpoint, which follows the V2 specification where the table asks for it. */
public record Checkpoints(TypeMapping types, boolean structStatisticsByDefault, String trinoVersion) {
    public void write(Snapshot snapshot) {
        // An unknown feature may keep state that a checkpoint would drop.
        Protocols.checkMaintainable(snapshot.header().protocol());
        DeltaTable table = snapshot.table();
        // The protocol allows a checkpoint only of a published version.
        table.log().publish(snapshot.version());
        String name = LogFile.checkpointName(snapshot.version());
        snapshot.scanTombstones(tombstones -> {
            Counts counts = new Counts();
            try {
                table.storage().logStore().publish(name, output -> {
                    writeActions(snapshot, tombstones, output, counts);
                    if (!snapshot.isStillInLog()) {
                        throw new IOException("the table was dropped or re-created meanwhile");
                    }
                });
                LastCheckpoint.advance(table, snapshot.version(), counts.actions, counts.files);
                return name;
            } catch (IOException | UncheckedIOException e) {
                throw new TrinoException(
                        SLUICE_BAD_WRITE,
                        "Cannot write the checkpoint %s: %s".formatted(table.logFile(name), Failures.reason(e)),
                        e);
            }
        });
    }

    private void writeActions(
            Snapshot snapshot, Consumer<Consumer<RemoveFile>> tombstones, OutputStream output, Counts counts)
            throws IOException {
        TableHeader header = snapshot.header();
        long now = snapshot.table().clock().millis();
        try (CheckpointFileWriter writer = new CheckpointFileWriter(
                output,
                FileSeal.of(LogFile.checkpointName(snapshot.version())),
                header.schema(),
                header.metadata().configuration(),
                header.metadata().unknownFields(),
                structStatisticsByDefault,
                types,
                trinoVersion)) {
            Consumer<Action> sink = action -> counts.write(writer, action);
            if (header.supports(TableFeature.V2_CHECKPOINT)) {
                sink.accept(new CheckpointMetadata(header.version()));
            }
            sink.accept(header.protocol());
            sink.accept(header.metadata());
            Optional<Duration> transactionRetention = header.configuration().transactionRetention();
            header.transactions().values().stream()
                    .filter(transaction -> transactionRetention
                            .map(retention -> now - transaction.lastUpdated().orElse(0) < retention.toMillis())
                            .orElse(true))
                    .forEach(sink);
            header.domains().values().forEach(sink);
            writeFiles(snapshot, writer, counts);
            long retention = header.configuration().deletedFileRetention().toMillis();
            tombstones.accept(remove -> {
                if (now - remove.deletionTimestamp().orElse(0) < retention) {
                    sink.accept(remove);
                }
            });
        }
    }

    private static void writeFiles(Snapshot snapshot, CheckpointFileWriter writer, Counts counts) {
        Consumer<List<AddFile>> sink = files -> counts.write(writer, writer.toRows(files), files.size());
        Optional<FileRanges> sorted = FileRanges.of(snapshot);
        if (sorted.isEmpty()) {
            snapshot.scanAll(chunk -> sink.accept(chunk.liveActions()));
            return;
        }
        try (FileRanges ranges = sorted.get()) {
            counts.endRowGroup(writer);
            ranges.forEach(sink, () -> counts.endRowGroup(writer));
        }
    }

    /** Also the lock under which several threads write to the one file. */
    private static final class Counts {
        private long actions;
        private long files;

        synchronized void write(CheckpointFileWriter writer, Action action) {
            Failures.runUnchecked(() -> writer.write(action));
            actions++;
        }

        synchronized void write(CheckpointFileWriter writer, List<Page> rows, int count) {
            Failures.runUnchecked(() -> writer.writeRows(rows));
            actions += count;
            files += count;
        }

        synchronized void endRowGroup(CheckpointFileWriter writer) {
            Failures.runUnchecked(() -> writer.endRowGroup());
        }
    }
}
