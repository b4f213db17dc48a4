package dev.sluice.optimizeprocedure.load;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import com.google.common.collect.Maps;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.error.Failures;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Which files {@code copy_into} has loaded into a table. The lists lie in immutable segments, and one {@code txn} action
 * names the newest. So the record changes exactly when a commit lands, racing loads conflict, and no table feature is needed.
 */
public final class LoadRecords {
    public static final String APP_ID = "sluice.copy_into";
    /** Every engine drops a {@code txn} that is older than the table's retention for them, and all files would be loaded again. */
    private static final OptionalLong NEVER_EXPIRES =
            OptionalLong.of(Instant.parse("9999-01-01T00:00:00Z").toEpochMilli());

    private static final int MAX_MERGED_FILES = 100_000;
    private static final int IDS_PER_MILLISECOND = 1000;
    /** A younger segment may be on its way into a commit. */
    private static final Duration MIN_UNUSED_AGE = Duration.ofDays(7);

    private LoadRecords() {}

    /** The id of the newest segment. */
    public static Optional<Long> head(TableHeader header) {
        return Optional.ofNullable(header.transactions().get(APP_ID)).map(SetTransaction::version);
    }

    /** Those of the files that a version has loaded whose locations are wanted, each as it was last recorded. */
    public static Map<String, LoadedFile> loaded(Snapshot snapshot, Predicate<String> wanted) {
        Map<String, LoadedFile> loaded = new HashMap<>();
        forEachSegment(snapshot, (_, segment) -> loaded.putAll(Maps.filterKeys(segment.files(), wanted::test)));
        return loaded;
    }

    /** Writes a segment that adds files to a version's record. It counts once the returned action is committed. */
    public static SetTransaction add(Snapshot snapshot, Map<String, LoadedFile> newFiles) {
        TableStorage storage = snapshot.storage();
        Optional<Long> head = head(snapshot.header());
        List<LoadSegment.Reference> earlier = new ArrayList<>();
        head.ifPresent(id -> {
            LoadSegment newest = LoadSegment.read(storage, id);
            earlier.addAll(newest.earlier());
            earlier.add(new LoadSegment.Reference(id, newest.files().size()));
        });
        // Each segment is over twice as large as the next, so there are few, and an entry is rewritten few times.
        Map<String, LoadedFile> files = new HashMap<>(newFiles);
        while (!earlier.isEmpty()
                && earlier.getLast().files() <= Math.min(2L * files.size(), MAX_MERGED_FILES - files.size())) {
            LoadSegment.read(storage, earlier.removeLast()).files().forEach(files::putIfAbsent);
        }
        LoadSegment segment = new LoadSegment(earlier, files);
        // Unlike a count, this is not also the id of another segment in a table that this one is cloned over.
        long id = Math.max(
                head.orElse(0L) + 1,
                snapshot.table().clock().millis() * IDS_PER_MILLISECOND
                        + ThreadLocalRandom.current().nextInt(IDS_PER_MILLISECOND));
        while (!segment.create(storage, id)) {
            id++;
        }
        return new SetTransaction(APP_ID, id, NEVER_EXPIRES);
    }

    public static Location file(TableStorage storage, SetTransaction record) {
        return LoadSegment.location(storage, record.version());
    }

    /** For a deep clone, before the commit that carries the source's {@code txn} actions. Can be repeated. */
    public static void copy(Snapshot source, TableStorage target) {
        forEachSegment(source, (id, segment) -> {
            if (!segment.create(target, id) && !LoadSegment.read(target, id).equals(segment)) {
                throw new TrinoException(
                        SLUICE_INVALID_LOG,
                        "%s differs from the source's file of that name".formatted(LoadSegment.location(target, id)));
            }
        });
    }

    /** Deletes the segments that no version left in the log names, and returns their number. */
    public static int deleteUnused(Snapshots snapshots, Snapshot latest) {
        if (head(latest.header()).isEmpty()) {
            return 0;
        }
        LogListing log = latest.table().log().list(0, latest.version());
        if (log.commits().containsKey(0L) || log.checkpoints().isEmpty()) {
            return 0;
        }
        return deleteUnusedSince(
                snapshots.at(latest.table(), log.checkpoints().getLast().version()), latest);
    }

    private static int deleteUnusedSince(Snapshot oldest, Snapshot latest) {
        Optional<Long> oldestHead = head(oldest.header());
        if (oldestHead.isEmpty()) {
            return 0;
        }
        TableStorage storage = latest.storage();
        Set<Long> used = new HashSet<>();
        for (Snapshot snapshot : List.of(oldest, latest)) {
            head(snapshot.header())
                    .ifPresent(id -> used.addAll(LoadSegment.read(storage, id).chain(id)));
        }
        long young = latest.table().clock().millis() - MIN_UNUSED_AGE.toMillis();
        SideFiles files = SideFiles.own(storage);
        List<Location> unused = files.list(LoadSegment.FOLDER).stream()
                .filter(file -> file.modifiedMillis() < young)
                .flatMap(file -> LoadSegment.idOf(file.name()).stream())
                .filter(id -> id < oldestHead.get() && !used.contains(id))
                .map(id -> LoadSegment.location(storage, id))
                .toList();
        Failures.attempt(
                "clean up",
                files.location(LoadSegment.FOLDER),
                () -> storage.fileSystem().deleteFiles(unused));
        return unused.size();
    }

    /** Oldest first. */
    private static void forEachSegment(Snapshot snapshot, BiConsumer<Long, LoadSegment> consumer) {
        head(snapshot.header()).ifPresent(id -> {
            LoadSegment newest = LoadSegment.read(snapshot.storage(), id);
            newest.earlier().forEach(other -> consumer.accept(other.id(), LoadSegment.read(snapshot.storage(), other)));
            consumer.accept(id, newest);
        });
    }
}
