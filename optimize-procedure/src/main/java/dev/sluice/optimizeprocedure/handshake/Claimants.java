package dev.sluice.optimizeprocedure.handshake;

import static dev.sluice.log.error.Failures.storeFailure;

import dev.sluice.log.storage.TableLocation;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.job.CloneFinder;
import dev.sluice.optimizeprocedure.job.Job;
import io.airlift.log.Logger;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Those who need files of a table, as a vacuum or a drop must read them once it has made its {@link Announcement}: whoever
 * has left a record, and the catalog's tables that name its files without one.
 */
public final class Claimants {
    private static final Logger LOG = Logger.get(Claimants.class);

    private final TableFolder table;
    private final long cutoffMillis;
    private final Job job;
    private final CloneReader reader;
    private final Set<TableLocation> recorded = new HashSet<>();
    private final List<String> ended = new ArrayList<>();
    private final List<CloneIdentity> found = new ArrayList<>();

    /** For a drop, which leaves the clones only the versions that they retain themselves. */
    public Claimants(TableFolder table, Job job) {
        this(table, table.now(), job);
    }

    /** @param cutoffMillis clones keep their versions from this time on, even where their own retention is shorter */
    public Claimants(TableFolder table, long cutoffMillis, Job job) {
        this.table = table;
        this.cutoffMillis = cutoffMillis;
        this.job = job;
        this.reader = new CloneReader(table, cutoffMillis, job);
    }

    /** Passes on the absolute path of every file that is claimed, from several threads. */
    public void forEachPath(Consumer<String> consumer) {
        Consumer<CloneHold> requireReadable = clone -> {
            if (clone.failure().isPresent()) {
                throw clone.refusal();
            }
        };
        forEachRecord(record -> {
            record.running(table).ifPresent(running -> readRunning(running, consumer));
            read(record, consumer).ifPresent(requireReadable);
        });
        forEachUnrecorded(consumer, requireReadable);
    }

    /** The shallow clones that need a file of the table, that are being made, or that cannot be read. */
    public List<CloneHold> clones() {
        List<CloneHold> clones = new ArrayList<>(recordedClones());
        forEachUnrecorded(_ -> {}, clones::add);
        return clones;
    }

    /** Those of the {@link #clones} that have left a record, which takes no search of the catalog. */
    public List<CloneHold> recordedClones() {
        Map<TableLocation, CloneHold> clones = new LinkedHashMap<>();
        forEachRecord(record ->
                read(record, _ -> {}).ifPresent(clone -> clones.putIfAbsent(table.locationOf(clone.uri()), clone)));
        return List.copyOf(clones.values());
    }

    /** Refuses while any statement has a claim, even one that makes no clone. */
    public void checkNoneRunning() {
        forEachRecord(record -> record.running(table).ifPresent(running -> {
            throw running.conflict();
        }));
    }

    /** Gives the clones that were found a record, by which they count without their name and in other catalogs. */
    public void recordFound() {
        for (CloneIdentity clone : found) {
            try {
                new ClaimRecord(ClaimRecord.newName(), table.uri(), Optional.of(clone), Optional.empty()).write(table);
                Sources.note(clone, table, job);
            } catch (TrinoException e) {
                LOG.warn(
                        "The clone %s has no record, and is protected only by its name: %s",
                        clone.name(), e.getMessage());
            }
        }
    }

    /** Removes the records that were proved to have ended. */
    public void removeEnded() {
        ended.forEach(table.notes()::deleteQuietly);
    }

    /** Until no record is new: a clone of a clone may be made while its source is read, just before that source moves on. */
    private void forEachRecord(Consumer<ClaimRecord> visitor) {
        Set<String> visited = new HashSet<>();
        for (int round = 0; ; round++) {
            List<ClaimRecord> records = ClaimRecord.readAll(table).stream()
                    .filter(record -> visited.add(record.name()))
                    .toList();
            if (records.isEmpty() && round > 0) {
                return;
            }
            records.forEach(visitor);
        }
    }

    private void forEachUnrecorded(Consumer<String> paths, Consumer<CloneHold> clones) {
        Duration retention = Duration.ofMillis(table.now()).minusMillis(cutoffMillis);
        for (CloneFinder.Candidate clone : job.clones().find(table, retention, job)) {
            if (recorded.add(table.locationOf(clone.uri()))) {
                SchemaTableName name = clone.name();
                hold(name, clone.uri(), () -> {
                            Optional<String> id = reader.read(clone.uri(), Optional.empty(), paths);
                            id.ifPresent(tableId -> found.add(new CloneIdentity(
                                    name.getSchemaName(), name.getTableName(), clone.uri(), tableId)));
                            return id.isPresent();
                        })
                        .ifPresent(clones);
            }
        }
    }

    private Optional<CloneHold> read(ClaimRecord record, Consumer<String> paths) {
        boolean isRunning = record.running(table).isPresent();
        Optional<CloneHold> hold = record.cloneTable().flatMap(clone -> {
            recorded.add(table.locationOf(clone.uri()));
            return hold(
                    clone.name(),
                    clone.uri(),
                    () -> reader.read(clone.uri(), Optional.of(record), paths).isPresent() || isRunning);
        });
        if (hold.isEmpty() && !isRunning) {
            ended.add(record.name());
        }
        return hold;
    }

    private Optional<CloneHold> hold(SchemaTableName name, String uri, BooleanSupplier needsFiles) {
        try {
            return needsFiles.getAsBoolean()
                    ? Optional.of(new CloneHold(name, uri, Optional.empty()))
                    : Optional.empty();
        } catch (TrinoException | IllegalArgumentException e) {
            job.check();
            TrinoException failure = e instanceof TrinoException known ? known : storeFailure("read", uri, e);
            return Optional.of(new CloneHold(name, uri, Optional.of(failure)));
        }
    }

    private void readRunning(ClaimRecord.Pending running, Consumer<String> paths) {
        ClaimRecord.Version needs = running.needs().orElseThrow(running::conflict);
        try {
            TableFolder source = job.open(table.locateRoot(needs.tableUri()));
            job.forEachPath(
                    job.snapshots().at(source.table(), needs.number()), path -> paths.accept(source.absolute(path)));
        } catch (TrinoException | IllegalArgumentException e) {
            job.check();
            TrinoException conflict = running.conflict();
            conflict.addSuppressed(e);
            throw conflict;
        }
    }
}
