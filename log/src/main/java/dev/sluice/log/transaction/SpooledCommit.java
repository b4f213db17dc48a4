package dev.sluice.log.transaction;

import static com.google.common.base.Verify.verify;

import com.google.common.collect.Iterables;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.error.Failures;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.CommitSpool;
import dev.sluice.log.table.CommitText;
import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/** A commit that is put together on the local disk, since its text, or even its files as objects, may not fit in memory. */
final class SpooledCommit {
    static final int MAX_ACTIONS_IN_MEMORY = 1000;

    /** Their lines stay in the processor's cache until they are written. */
    private static final int FILES_PER_WRITE = 128;

    private static final long BYTES_PER_SYNC = 64 << 20;

    private final CommitSpool spool;
    private final CommitContent planned;
    private final RowIds rowIds;
    private final CRC32C laterLines = new CRC32C();
    private LiveFiles growth = LiveFiles.NONE;
    private long unsyncedBytes;

    SpooledCommit(CommitSpool spool, CommitContent planned) {
        this.spool = spool;
        this.planned = planned;
        this.rowIds = new RowIds(planned.header());
    }

    /** The streamed files take their row ids as they are written. */
    CommitText write(FileActions files) throws IOException {
        try (FileOutputStream output = new FileOutputStream(spool.file().toFile())) {
            // The first line comes last, since its seal covers all the others.
            output.getChannel().position(planned.firstLine(0).length);
            append(
                    output,
                    Iterables.filter(
                            Iterables.skip(planned.actions(), 1), action -> !(action instanceof DomainMetadata)));
            files.forEachBatch(batch -> appendStreamed(output, rowIds.assignAll(batch)));
            verify(files.agreesWith(growth), "The files of the commit changed between two passes");
            // The domains follow the files, since one holds the highest row id.
            append(output, Iterables.filter(rowIds.withHighWaterMark(planned.actions()), DomainMetadata.class));
            byte[] firstLine = planned.firstLine((int) laterLines.getValue());
            output.getChannel().position(0);
            output.write(firstLine);
            // By the channel, since the winner of a race may have deleted the file's name.
            return CommitText.spooled(
                    spool.file(), firstLine, output.getChannel().size());
        }
    }

    /** The content without the streamed files, but with their number and the row ids that they took. */
    CommitContent written(TableStorage storage, Optional<TableHeader> before) {
        List<Action> actions = rowIds.withHighWaterMark(planned.actions());
        return new CommitContent(
                CommitContent.apply(storage, before, actions, planned.header().version()), actions, growth);
    }

    private void appendStreamed(FileOutputStream output, List<Action> files) {
        Failures.runUnchecked(() -> append(output, files));
        LiveFiles batch = LiveFiles.growth(files);
        synchronized (this) {
            growth = growth.plus(batch);
        }
    }

    private void append(FileOutputStream output, Iterable<? extends Action> actions) throws IOException {
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        for (List<? extends Action> some : Iterables.partition(actions, FILES_PER_WRITE)) {
            lines.reset();
            ActionWriter.appendLines(some, lines);
            if (writeLines(output, lines) && spool.isOnLogsDisk()) {
                // The other threads go on meanwhile, and little is left to wait for at the end.
                output.getFD().sync();
            }
        }
    }

    /** Returns whether a sync is due. */
    private synchronized boolean writeLines(OutputStream output, ByteArrayOutputStream lines) throws IOException {
        lines.writeTo(new CheckedOutputStream(output, laterLines));
        unsyncedBytes += lines.size();
        if (unsyncedBytes < BYTES_PER_SYNC) {
            return false;
        }
        unsyncedBytes = 0;
        return true;
    }
}
