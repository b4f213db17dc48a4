package dev.sluice.plugin.procedure.load;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_COMMIT_OUTCOME_UNKNOWN;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.inject.Inject;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.features.Protocols;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.transaction.Operation;
import dev.sluice.optimizeprocedure.convert.ParquetFolder;
import dev.sluice.optimizeprocedure.load.LoadRecords;
import dev.sluice.optimizeprocedure.load.LoadedFile;
import dev.sluice.optimizeprocedure.load.PendingFiles;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.commit.StatementCommits;
import dev.sluice.plugin.commit.StatementWrite;
import dev.sluice.plugin.write.Fragments;
import dev.sluice.plugin.write.Inserts;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Commits a load's rows together with the record of its files, and settles a race with another load. */
final class LoadCommits {
    private final StatementCommits commits;
    private final Snapshots snapshots;

    @Inject
    LoadCommits(StatementCommits commits, Snapshots snapshots) {
        this.commits = commits;
        this.snapshots = snapshots;
    }

    void checkCanCommit(Snapshot read) {
        Protocols.checkWritable(read.header().protocol(), read.header().metadata());
        commits.checkStore(read.storage());
    }

    /** Returns false, with nothing committed, if another load got in first with all of the files. */
    boolean commit(
            ConnectorSession session,
            Load load,
            Snapshot read,
            ParquetFolder folder,
            LoadSplits.Handed handed,
            Collection<Slice> fragments) {
        PendingFiles pending = handed.pending();
        List<Action> written = Fragments.decode(ChecksumParts.others(fragments));
        Operation operation = Inserts.withOutputMetrics(
                        new Operation("COPY INTO").withParameter("source", load.location()), written)
                .withMetric("numSourceFiles", pending.files().size());
        List<Location> ownFiles = new ArrayList<>(
                StatementWrite.ofNewFiles(load.table().name(), read.storage(), operation, List.of(), written)
                        .ownFiles());
        try {
            pending.checkUnchanged(folder);
            // A file that is recorded is never read again, so none of its rows may be missing.
            long rowsWritten = operation.metrics().get("numOutputRows");
            if (rowsWritten != handed.rows()) {
                throw new TrinoException(
                        SLUICE_BAD_DATA,
                        "The files in %s have %s rows, but %s were read"
                                .formatted(load.location(), handed.rows(), rowsWritten));
            }
            List<Action> marks = load.insert()
                    .destination()
                    .rules()
                    .finish(read.header(), ImmutableList.copyOf(Iterables.filter(written, AddFile.class)));
            StatementWrite rows = new StatementWrite(
                    load.table().name(),
                    operation,
                    List.of(),
                    ImmutableList.copyOf(Iterables.concat(marks, written)),
                    List.of());
            Map<String, LoadedFile> files = pending.entries(
                    folder, ChecksumParts.sum(fragments, pending.files().size()));
            if (commitOnLatestRecord(session, load, read, files, pending.confirmed(), rows)) {
                return true;
            }
        } catch (TrinoException e) {
            if (!e.getErrorCode().equals(SLUICE_COMMIT_OUTCOME_UNKNOWN.toErrorCode())) {
                StatementCommits.discard(read.storage(), ownFiles);
            }
            throw TableErrors.named(load.table().name(), e);
        }
        StatementCommits.discard(read.storage(), ownFiles);
        return false;
    }

    private boolean commitOnLatestRecord(
            ConnectorSession session,
            Load load,
            Snapshot read,
            Map<String, LoadedFile> files,
            Map<String, LoadedFile> confirmed,
            StatementWrite rows) {
        Snapshot base = read;
        Map<String, LoadedFile> entries = new HashMap<>(confirmed);
        entries.putAll(files);
        while (true) {
            SetTransaction record = LoadRecords.add(base, entries);
            try {
                commits.commit(
                        session,
                        base,
                        new StatementWrite(
                                rows.table(),
                                rows.operation(),
                                List.of(),
                                ImmutableList.<Action>builder()
                                        .add(record)
                                        .addAll(rows.actions())
                                        .build(),
                                List.of(LoadRecords.file(read.storage(), record))));
                return true;
            } catch (TrinoException e) {
                if (!e.getErrorCode().equals(TRANSACTION_CONFLICT.toErrorCode())) {
                    throw e;
                }
                if (files.isEmpty()) {
                    // The next run confirms those files again.
                    return false;
                }
                Snapshot latest = snapshots.latest(read.storage());
                if (LoadRecords.head(latest.header()).equals(LoadRecords.head(base.header()))) {
                    throw e;
                }
                if (!load.selection().force() && areTaken(read, latest, files, e)) {
                    return false;
                }
                if (!latest.header().metadata().equals(read.header().metadata())
                        || !latest.header().protocol().equals(read.header().protocol())) {
                    throw e;
                }
                base = latest;
                // The other load may have recorded newer contents for the confirmed files.
                entries = files;
            }
        }
    }

    /** Whether another load has taken all of the files, as this one read them. Having taken only some is a conflict. */
    private static boolean areTaken(
            Snapshot read, Snapshot latest, Map<String, LoadedFile> files, TrinoException conflict) {
        Map<String, LoadedFile> before = LoadRecords.loaded(read, files::containsKey);
        Map<String, LoadedFile> taken = LoadRecords.loaded(latest, files::containsKey);
        taken.entrySet()
                .removeIf(file -> before.containsKey(file.getKey())
                        && before.get(file.getKey()).hasContentOf(file.getValue()));
        if (taken.isEmpty()) {
            return false;
        }
        if (taken.size() == files.size()
                && files.entrySet().stream()
                        .allMatch(file -> taken.get(file.getKey()).hasContentOf(file.getValue()))) {
            return true;
        }
        throw new TrinoException(
                TRANSACTION_CONFLICT,
                "Another copy_into loaded %s of the same %s files meanwhile. Run it again to load the rest"
                        .formatted(taken.size(), files.size()),
                conflict);
    }
}
