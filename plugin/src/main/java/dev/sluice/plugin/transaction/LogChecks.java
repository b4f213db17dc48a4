package dev.sluice.plugin.transaction;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Futures;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.StoreKind;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableCatalog;
import io.airlift.concurrent.MoreFutures;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/**
 * Checks the logs of a statement's tables side by side, and while the metastore is asked. Trino names one table at a time
 * and waits for each, so the tables are guessed: they are those that the user's last two statements with the same first
 * names both read. A check starts after its statement did, so it is as fresh as one that waits its turn.
 */
final class LogChecks {
    /** Few statements differ only in later names. */
    private static final int MAX_NAMES = 4;

    private static final int MAX_TABLES = 16;
    private static final int MAX_OPENINGS = 1_000;

    private final TableCatalog catalog;
    private final Snapshots snapshots;
    private final Executor executor;
    private final Cache<Opening, Sequels> sequels = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_OPENINGS)
            .build();

    private record Opening(String user, List<SchemaTableName> names) {}

    /** The tables of the last three statements with one opening, the newest first. Each set grows while its statement is planned. */
    private record Sequels(Set<TableEntry> current, Set<TableEntry> last, Set<TableEntry> beforeLast) {}

    LogChecks(TableCatalog catalog, Snapshots snapshots, Executor executor) {
        this.catalog = catalog;
        this.snapshots = snapshots;
        this.executor = executor;
    }

    OfTransaction begin() {
        return new OfTransaction();
    }

    /** A local log answers at once, a catalog's with the lookup, and a user's own rights are not tried on a guess. */
    private static boolean suits(DeltaTable table) {
        return StoreKind.of(table.root()) != StoreKind.LOCAL
                && !table.log().isManaged()
                && !table.storage().hasOwnCredentials();
    }

    /** Serves only the first statement, since later ones mostly find their tables pinned. */
    final class OfTransaction {
        private final List<SchemaTableName> names = new ArrayList<>();
        private final Set<TableEntry> read = ConcurrentHashMap.newKeySet();
        private final Map<TableEntry, Future<Snapshot>> started = new HashMap<>();
        private Optional<String> queryId = Optional.empty();

        synchronized void expect(ConnectorSession session, SchemaTableName name) {
            if (!serves(session) || names.size() == MAX_NAMES || names.contains(name)) {
                return;
            }
            names.add(name);
            Sequels known = sequels.asMap()
                    .merge(
                            new Opening(session.getUser(), List.copyOf(names)),
                            new Sequels(read, Set.of(), Set.of()),
                            (before, _) -> new Sequels(read, before.current(), before.last()));
            for (TableEntry table : Sets.intersection(known.last(), known.beforeLast())) {
                if (!read.contains(table) && !started.containsKey(table)) {
                    start(session, table);
                }
            }
        }

        private void start(ConnectorSession session, TableEntry table) {
            try {
                DeltaTable opened = catalog.open(session, table);
                if (suits(opened)) {
                    started.put(table, Futures.submit(() -> snapshots.latest(opened), executor));
                }
            } catch (TrinoException _) {
                // It is reported if the statement names that table.
            }
        }

        /** @param table as the metastore has it now: a check of what it was before is left unused */
        Snapshot latest(ConnectorSession session, TableEntry table, DeltaTable opened) {
            return take(session, table, opened)
                    .map(MoreFutures::getFutureValue)
                    .orElseGet(() -> snapshots.latest(opened));
        }

        private synchronized Optional<Future<Snapshot>> take(
                ConnectorSession session, TableEntry table, DeltaTable opened) {
            if (!serves(session) || !suits(opened)) {
                return Optional.empty();
            }
            if (read.size() < MAX_TABLES) {
                read.add(table);
            }
            return Optional.ofNullable(started.remove(table));
        }

        private boolean serves(ConnectorSession session) {
            queryId = queryId.or(() -> Optional.of(session.getQueryId()));
            return queryId.get().equals(session.getQueryId());
        }
    }
}
