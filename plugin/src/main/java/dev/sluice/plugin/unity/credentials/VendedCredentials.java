package dev.sluice.plugin.unity.credentials;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import dev.sluice.metastore.Registration;
import dev.sluice.plugin.unity.api.CredentialsApi;
import dev.sluice.plugin.unity.api.CredentialsApi.Access;
import dev.sluice.plugin.unity.api.ManagedFolder;
import dev.sluice.plugin.unity.api.Renewed;
import dev.sluice.plugin.unity.api.Renewed.Expiring;
import dev.sluice.plugin.unity.api.StorageKeys;
import dev.sluice.plugin.unity.api.UnityConfig;
import dev.sluice.plugin.unity.api.UnityException;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.spi.connector.SchemaTableName;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The credentials that this node holds, for each table or folder and for reading or writing. */
public final class VendedCredentials {
    /** A running statement loses a revoked privilege within this time, however long the credentials would last. */
    private static final Duration MAX_AGE = Duration.ofMinutes(10);

    private static final int MAX_LEASES = 20_000;
    /** What lies below a table's root, so that one request serves all the files of a table that has no name here. */
    private static final Pattern BELOW_ROOT =
            Pattern.compile("(?<=[^/])/(?:_delta_log|_change_data|[^/]*=[^/]*)(?:/.*)?$");

    private final CredentialsApi api;
    private final Clouds clouds;
    private final InstantSource clock;
    private final boolean enabled;
    private final Duration recheckInterval;
    private final LoadingCache<Scope, Lease> leases = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_LEASES)
            .expireAfterAccess(MAX_AGE.multipliedBy(2))
            .build(Lease::new);

    /** @param folder without a slash at its end */
    private record Scope(String folder, Optional<Registration> table, Access access) {}

    public VendedCredentials(UnityConfig config, CredentialsApi api, Clouds clouds, InstantSource clock) {
        this.api = api;
        this.clouds = clouds;
        this.clock = clock;
        this.enabled = config.isVendedCredentials();
        this.recheckInterval = config.getRecheckInterval().toJavaTime();
    }

    /**
     * For the files of a table or a folder, and for those elsewhere that it leads to, as a shallow clone does. Makes no request.
     *
     * @param start of the statement
     * @param own the catalog file's, for stores that have no credentials
     */
    public TrinoFileSystem fileSystem(
            String location, Optional<Registration> table, Instant start, TrinoFileSystem own) {
        if (!enabled) {
            return own;
        }
        String root = withoutSlash(location);
        Instant oldestProof = oldestProof(start);
        return new RoutedFileSystem(own, (target, kind, access) -> {
            String text = target.toString();
            boolean isInside =
                    text.startsWith(root) && (text.length() == root.length() || text.charAt(root.length()) == '/');
            if (Clouds.secretFor(target).isEmpty() && !(isInside && table.isPresent())) {
                return own;
            }
            Scope scope = isInside
                    ? new Scope(root, table, access)
                    : new Scope(folderAround(target, kind), Optional.empty(), access);
            return leases.get(scope)
                    .client(access == Access.READ ? oldestProof : Instant.MIN)
                    .orElse(own);
        });
    }

    /** Fails unless the catalog gives credentials to read the table. Costs no request if it has just given some. */
    public void checkCanRead(String location, Registration table, Instant start) {
        if (enabled) {
            leases.get(new Scope(withoutSlash(location), Optional.of(table), Access.READ))
                    .keys
                    .get(oldestProof(start));
        }
    }

    /** Caches serve whoever holds credentials to read, so a statement takes only recent ones. Its start is by another node's clock. */
    private Instant oldestProof(Instant start) {
        return Comparators.min(start, clock.instant()).minus(recheckInterval);
    }

    public void forgetAll() {
        leases.invalidateAll();
    }

    public void forget(SchemaTableName name) {
        leases.asMap()
                .keySet()
                .removeIf(scope -> scope.table()
                        .filter(table -> new SchemaTableName(table.schema(), table.table()).equals(name))
                        .isPresent());
    }

    private static String folderAround(Location target, RoutedFileSystem.Kind kind) {
        String folder =
                withoutSlash((kind == RoutedFileSystem.Kind.FILE ? target.parentDirectory() : target).toString());
        return ManagedFolder.around(folder)
                .map(ManagedFolder::root)
                .orElseGet(() -> BELOW_ROOT.matcher(folder).replaceFirst(""));
    }

    private static String withoutSlash(String location) {
        return CharMatcher.is('/').trimTrailingFrom(location);
    }

    private final class Lease {
        private final Scope scope;
        private final Renewed<StorageKeys> keys = new Renewed<>(this::fetch, MAX_AGE, clock);
        private final Supplier<Location> folder;
        private final Supplier<TrinoFileSystem> client;

        Lease(Scope scope) {
            this.scope = scope;
            this.folder = Suppliers.memoize(() -> Location.of(scope.folder() + "/"));
            this.client = Suppliers.memoize(() -> clouds.open(folder.get(), keys::get));
        }

        /** Empty if the catalog allows the access, but leaves the keys to the client. */
        Optional<TrinoFileSystem> client(Instant notBefore) {
            StorageKeys current = keys.get(notBefore);
            return Clouds.secretFor(folder.get()).flatMap(current::find).map(_ -> client.get());
        }

        /** The catalog decides each way by its own rules. The error is that of the first way that has found its object. */
        private Expiring<StorageKeys> fetch() {
            List<UnityException> refusals = new ArrayList<>();
            for (Supplier<Expiring<StorageKeys>> way : ways()) {
                try {
                    return way.get();
                } catch (UnityException e) {
                    if (e.mayPass()) {
                        throw e;
                    }
                    refusals.add(e);
                    if (scope.table().isPresent() && !e.isNotFound()) {
                        break;
                    }
                }
            }
            throw refusals.stream()
                    .filter(refusal -> !refusal.isNotFound())
                    .findFirst()
                    .orElse(refusals.getFirst())
                    .asDenial();
        }

        private List<Supplier<Expiring<StorageKeys>>> ways() {
            String location = scope.folder();
            Access access = scope.access();
            List<Supplier<Expiring<StorageKeys>>> ways = new ArrayList<>();
            if (scope.table().isPresent()) {
                // A table has no name before it is created, and may get another while a statement runs.
                Registration table = scope.table().get();
                ways.add(() -> api.forTable(table, location, access));
                if (table.ownsCommits()) {
                    ways.add(() -> api.forStaging(table.id(), location));
                }
                ways.add(() -> api.forId(table.id(), location, access));
                return ways;
            }
            ManagedFolder.around(location)
                    .ifPresent(managed -> ways.add(() -> api.forId(managed.tableId(), location, access)));
            ways.add(() -> api.forFolder(location, access));
            ways.add(() -> api.forNewTable(location));
            return ways;
        }
    }
}
