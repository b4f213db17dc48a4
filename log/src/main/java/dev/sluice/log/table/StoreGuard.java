package dev.sluice.log.table;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.storage.ListedFile;
import dev.sluice.log.storage.LogStore;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.StoreKind;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.FileMayHaveAlreadyExistedException;
import io.trino.filesystem.Location;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Refuses to write where a commit could overwrite another, or be overwritten. */
public final class StoreGuard {

    public static final String CONDITIONAL_WRITES = "delta.s3.transaction-log-conditional-writes.enabled";
    private static final int PROBE_ATTEMPTS = 3;
    private static final int MAX_ROUTES = 100_000;
    /** A lock is held for moments, so one sighting stands for the commits around it that are not seen. */
    private static final Duration LOCK_SIGHTING_LIFE = Duration.ofMinutes(5);
    /** No lock is granted for this long, so an older file is not even read. */
    private static final Duration MAX_LOCK_AGE = Duration.ofHours(1);

    private final boolean conditionalWritesOnS3;
    private final Map<String, String> unsafeSchemes;
    private final Cache<Route, Boolean> proven =
            Caffeine.newBuilder().maximumSize(MAX_ROUTES).build();
    private final Cache<TableLocation, String> locked =
            Caffeine.newBuilder().expireAfterWrite(LOCK_SIGHTING_LIFE).build();

    /** All that decides which server a request reaches. */
    private record Route(String prefix, AccessScope scope) {
        static Route of(TableStorage storage) {
            Location root = storage.root();
            String text = root.toString();

            // An S3 security mapping may choose the endpoint by the user and by any prefix of the location.
            return storage.hasOwnCredentials() && StoreKind.of(root).isS3()
                    ? new Route(text, storage.scope())
                    : new Route(text.substring(0, text.length() - root.path().length()), AccessScope.CATALOG);
        }
    }

    /** @param conditionalWritesOnS3 false if the catalog asks for the built-in connector's lock files instead */
    public StoreGuard(boolean conditionalWritesOnS3) {
        this(conditionalWritesOnS3, Map.of());
    }

    /** @param unsafeSchemes those that the catalog's settings make unsafe, each with the reason */
    public StoreGuard(boolean conditionalWritesOnS3, Map<String, String> unsafeSchemes) {
        this.conditionalWritesOnS3 = conditionalWritesOnS3;
        this.unsafeSchemes = Map.copyOf(unsafeSchemes);
    }

    /** Costs no request once the table's bucket has passed. */
    void check(TableStorage storage, List<ListedFile> locksSeen) {
        Location root = storage.root();
        if (storage.localPath(root).isPresent()) {
            return;
        }
        if (!conditionalWritesOnS3 && StoreKind.of(root).isS3()) {
            throw new TrinoException(
                    SLUICE_UNSUPPORTED_FEATURE,
                    ("Cannot write to %s: the catalog sets %s=false, which asks for lock files. "
                                    + "Sluice commits only by conditional writes, and the two do not see each other. Remove the property from every cluster that writes there")
                            .formatted(root, CONDITIONAL_WRITES));
        }
        String unsafe = unsafeSchemes.get(root.scheme().orElse(""));
        if (unsafe != null) {
            throw new TrinoException(SLUICE_UNSUPPORTED_FEATURE, "Cannot write to %s: %s".formatted(root, unsafe));
        }
        checkNoLocks(storage, locksSeen);
        Route route = Route.of(storage);
        if (proven.getIfPresent(route) == null) {
            probe(storage);
            proven.put(route, true);
        }
    }

    private void checkNoLocks(TableStorage storage, List<ListedFile> locksSeen) {
        TableLocation table = TableLocation.of(storage);
        locksSeen.stream()
                .filter(lock -> isLive(storage, lock))
                .findAny()
                .ifPresent(lock -> locked.put(table, lock.name()));
        String lock = locked.getIfPresent(table);
        if (lock != null) {
            throw new TrinoException(
                    SLUICE_UNSUPPORTED_FEATURE,
                    ("Another cluster commits to this table by lock files (%s), and could overwrite a commit of Sluice. "
                                    + "Set %s=true there. Writes are refused until no lock has been seen for %s minutes")
                            .formatted(storage.logFile(lock), CONDITIONAL_WRITES, LOCK_SIGHTING_LIFE.toMinutes()));
        }
    }

    private static boolean isLive(TableStorage storage, ListedFile lock) {
        long now = System.currentTimeMillis();
        if (now - lock.modifiedMillis() > MAX_LOCK_AGE.toMillis()) {
            return false;
        }
        try (InputStream content =
                storage.fileSystem().newInputFile(storage.logFile(lock.name())).newStream()) {
            return LogJson.MAPPER
                            .readTree(content)
                            .path("expirationEpochMillis")
                            .asLong(Long.MAX_VALUE)
                    > now;
        } catch (IOException _) {
            // Most likely it was released since the listing, which is use too.
            return true;
        }
    }

    /** Creates one file twice. Its name is new and unlike a log file's, so a store that overwrites it harms nothing. */
    private static void probe(TableStorage storage) {
        String name = SideFiles.OWN_FOLDER + "probe-" + UUID.randomUUID();
        try {
            if (!refusesSecondWrite(storage.logStore(), name)) {
                throw new TrinoException(
                        SLUICE_UNSUPPORTED_FEATURE,
                        "The store of %s ignores conditional writes (If-None-Match), so one commit could overwrite another. Sluice only reads from such a store"
                                .formatted(storage.root()));
            }
        } catch (UnsupportedOperationException e) {
            throw notAtomic(storage, e);
        } catch (IOException e) {
            throw Failures.storeFailure("test conditional writes with", storage.logFile(name), e);
        } finally {
            SideFiles.shared(storage).deleteQuietly(name);
        }
    }

    private static boolean refusesSecondWrite(LogStore store, String name) throws IOException {
        int written = 0;
        int failures = 0;
        while (written < 2) {
            try {
                store.createExclusive(name, new byte[] {'\n'});
                written++;
            } catch (FileAlreadyExistsException | FileMayHaveAlreadyExistedException _) {
                // Nobody else knows the name, so the store has refused a second write of ours.
                return true;
            } catch (IOException e) {
                if (++failures == PROBE_ATTEMPTS) {
                    throw e;
                }
            }
        }
        return false;
    }

    public static TrinoException notAtomic(TableStorage storage, UnsupportedOperationException cause) {
        return new TrinoException(
                StandardErrorCode.NOT_SUPPORTED,
                "The file system of %s cannot commit atomically: %s".formatted(storage.root(), Failures.reason(cause)),
                cause);
    }
}
