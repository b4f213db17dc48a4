package dev.sluice.optimizeprocedure.handshake;

import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.folder.Notes;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.optimizeprocedure.retention.LastVacuum;
import dev.sluice.optimizeprocedure.retention.RetainedVersions;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Those who need files of a table, as a vacuum or a drop must read them once it has made its {@link Announcement}. */
public final class Claimants {
    private final TableFolder table;
    private final Job job;
    private final long cutoffMillis;
    private final List<String> ended = new ArrayList<>();

    /** One claim, which passes on the absolute paths that it needs from several threads. */
    private interface Visitor {
        void visit(ClaimRecord record, Consumer<Consumer<String>> paths);
    }

    /** @param cutoffMillis clones keep their versions from this time on, even where their own retention is shorter */
    public Claimants(TableFolder table, long cutoffMillis, Job job) {
        this.table = table;
        this.job = job;
        this.cutoffMillis = cutoffMillis;
    }

    /** Passes on the absolute path of every file that is claimed, from several threads. */
    public void forEachPath(Consumer<String> consumer) {
        visitAll((_, paths) -> paths.accept(consumer));
    }

    /** The shallow clones that still need a file of the table, and those that are being made. */
    public Set<CloneIdentity> livingClones() {
        Set<CloneIdentity> clones = new LinkedHashSet<>();
        visitAll((record, paths) -> record.cloneTable().ifPresent(clone -> {
            AtomicBoolean needed = new AtomicBoolean(record.running().isPresent());
            if (!needed.get()) {
                paths.accept(path -> {
                    if (path.startsWith(record.folder() + "/")
                            || table.relative(path).isPresent()) {
                        needed.set(true);
                    }
                });
            }
            if (needed.get()) {
                clones.add(clone);
            }
        }));
        return clones;
    }

    /** Removes the records that were found to have ended. */
    public void removeEnded() {
        ended.forEach(new Notes(table)::remove);
    }

    /** Until no record is new: a clone of a clone may be made while its source is read, just before that source moves on. */
    private void visitAll(Visitor visitor) {
        Set<String> visited = new HashSet<>();
        for (int round = 0; ; round++) {
            // All records are read before any log, since a record may give way to an older one once its commit has
            // landed.
            List<ClaimRecord> records = ClaimRecord.readAll(table).stream()
                    .filter(record -> visited.add(record.name()))
                    .toList();
            if (records.isEmpty() && round > 0) {
                return;
            }
            for (ClaimRecord record : records) {
                visitor.visit(record, consumer -> read(record, consumer));
            }
        }
    }

    private void read(ClaimRecord record, Consumer<String> consumer) {
        Optional<ClaimRecord.Pending> running = record.running();
        if (running.isPresent() && running.get().needs().isEmpty()) {
            throw new TrinoException(
                    StandardErrorCode.TRANSACTION_CONFLICT,
                    "The %s may need any file of this table. Try again when it has ended or, if it was killed, after %s"
                            .formatted(
                                    running.get().job(),
                                    Instant.ofEpochMilli(running.get().expires())));
        }
        try {
            running.flatMap(ClaimRecord.Pending::needs).ifPresent(needs -> {
                TableFolder source = job.open(table.locateRoot(needs.tableUri()));
                source.forEachPath(
                        job.snapshots().at(source.storage(), needs.number()),
                        job,
                        path -> consumer.accept(source.absolute(path)));
            });
            boolean lives = record.cloneTable().isPresent()
                    && readClone(record.cloneTable().get(), consumer);
            if (!lives && running.isEmpty()) {
                ended.add(record.name());
            }
        } catch (TrinoException | IllegalArgumentException e) {
            job.check();
            throw new TrinoException(
                    e instanceof TrinoException known ? known::getErrorCode : SluiceErrorCode.SLUICE_FILESYSTEM_ERROR,
                    "Nothing was deleted, since %s cannot be read and may need this table's files: %s. If it is gone for good, delete %s"
                            .formatted(
                                    record.cloneTable()
                                            .map(clone -> "the shallow clone %s.%s at %s"
                                                    .formatted(clone.schema(), clone.table(), clone.uri()))
                                            .orElse("a version that is being restored"),
                                    e.getMessage(),
                                    new Notes(table).location(record.name())),
                    e);
        }
    }

    /** Returns false if the clone is proved gone. */
    private boolean readClone(CloneIdentity identity, Consumer<String> consumer) {
        TableFolder clone = job.open(table.locateRoot(identity.uri()));
        if (!clone.hasLog()) {
            return false;
        }
        Snapshot latest = job.snapshots().latest(clone.storage());
        // Some writers change a table's id and keep its files.
        AtomicBoolean lives = new AtomicBoolean(latest.header().metadata().id().equals(identity.tableId()));
        Duration retention = latest.header().configuration().deletedFileRetention();
        long since = Math.max(
                Math.min(cutoffMillis, System.currentTimeMillis() - retention.toMillis()),
                // The clone's own vacuum has given up the versions before its cut-off.
                LastVacuum.read(clone, latest).map(LastVacuum::cutoffMillis).orElse(Long.MIN_VALUE));
        RetainedVersions.since(latest, since, job).forEachPath(latest, path -> {
            String absolute = clone.absolute(path);
            boolean isSourceFile = table.relative(absolute).isPresent();
            if (isSourceFile) {
                lives.set(true);
            }
            if (isSourceFile || clone.relative(path).isEmpty()) {
                consumer.accept(absolute);
            }
        });
        return lives.get();
    }
}
