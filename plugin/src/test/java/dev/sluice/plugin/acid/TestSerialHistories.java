package dev.sluice.plugin.acid;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_COMMIT_OUTCOME_UNKNOWN;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.sluice.plugin.acid.SerialStatement.Kind;
import dev.sluice.plugin.acid.SerialStatement.Row;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.ObjectStore;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import io.trino.testing.assertions.TrinoExceptionAssert;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two clusters interleave transactions, single statements and compactions. One thing happens at a time: while a commit of one
 * cluster is on its way to the store, the other may act, and then the request may meet a fault.
 */
@Tag("slow")
final class TestSerialHistories {
    private static final int STEPS = 40;
    private static final int MAX_OPEN_TRANSACTIONS = 2;

    private final ObjectStore store = new ObjectStore();
    private final Lake observer = Lake.create(Map.of(), _ -> store.direct());
    private final RacedTable table = new RacedTable(store, observer, "t");
    private final List<Side> sides = List.of(new Side(), new Side());
    private final List<String> trace = new ArrayList<>();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    /** A statement whose outcome stays unknown must keep them. */
    private final Set<String> filesInDoubt = new HashSet<>();

    private Random random;
    private SerialHistory history;
    private boolean partitioned;
    private boolean vectors;
    private boolean hadOutage;
    private int marks;
    private int overtakenCommits;

    private enum Fault {
        NONE,
        REQUEST_LOST,
        REPLY_LOST,
        OUTAGE_BEFORE,
        OUTAGE_AFTER
    }

    private record Open(Lake lake, SerialHistory.Transaction model) {}

    /** A cluster, with its way to the store. */
    private final class Side {
        private final Lake lake =
                observer.reopen(Map.of(), _ -> store.through(this::carry)).with("dynamic_filtering_wait_timeout", "1m");
        private final List<Open> open = new ArrayList<>();
        private volatile int races;
        private volatile Fault fault = Fault.NONE;
        private volatile boolean down;

        private Object carry(ObjectStore.Request request) throws Exception {
            if (down) {
                throw new IOException("unreachable");
            }
            if (!request.isCommit()) {
                return request.send().call();
            }
            int left = races;
            if (left > 0) {
                races = left - 1;
                letActMeanwhile(sides.get(1 - sides.indexOf(this)));
            }
            // A fault strikes the last attempt, so that no rival acts on a commit that the model has not heard of.
            Fault now = races > 0 ? Fault.NONE : fault;
            if (now == Fault.NONE) {
                return request.send().call();
            }
            fault = Fault.NONE;
            if (now == Fault.REPLY_LOST || now == Fault.OUTAGE_AFTER) {
                request.send().call();
            }
            down = now == Fault.OUTAGE_BEFORE || now == Fault.OUTAGE_AFTER;
            hadOutage |= down;
            throw new IOException(now.name());
        }

        /** A rival that commits nothing would leave the attempt to win, and the race to be run after the statement. */
        private void letActMeanwhile(Side rival) {
            try {
                int version = history.latest();
                while (history.latest() == version || random.nextInt(3) == 0) {
                    step(rival, false);
                }
            } catch (RuntimeException | AssertionError e) {
                failures.add(e);
            }
        }
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("sluice.seeds", 5));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void whatIsCommittedEqualsASerialRun(int seed) {
        random = new Random(seed);
        history = new SerialHistory(seed % 2 == 0);
        partitioned = seed % 4 < 2;
        vectors = seed % 5 != 4;
        observer.run("""
                CREATE TABLE t (id integer, v integer, p integer) WITH (location = '%s', partitioned_by = ARRAY[%s],
                    deletion_vectors_enabled = %s, change_data_feed_enabled = true,
                    extra_properties = MAP(ARRAY['delta.isolationLevel', 'delta.enableRowTracking'], ARRAY['%s', '%s']))""".formatted(
                        table.location(),
                        partitioned ? "'p'" : "",
                        vectors,
                        seed % 2 == 0 ? "Serializable" : "WriteSerializable",
                        seed % 3 == 0));
        try {
            runAlone(
                    sides.getFirst(),
                    SerialStatement.append(IntStream.range(0, SerialStatement.IDS)
                            .mapToObj(id -> new Row(id, 0, id % SerialStatement.PARTITIONS))
                            .toList()));
            for (int step = 0; step < STEPS && failures.isEmpty(); step++) {
                step(sides.get(random.nextInt(2)), true);
            }
            assertThat(failures).isEmpty();
            sides.forEach(side -> side.open.forEach(open -> open.lake().run("ROLLBACK")));
            checkFeed();
            // Trino rolls back in the background.
            assertEventually(() -> assertThat(table.strayFiles()).isSubsetOf(filesInDoubt));
            assertThat(overtakenCommits).isPositive();
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "Seed %s, after these steps, the last first:%n%s"
                            .formatted(seed, String.join("\n", trace.reversed())),
                    failures.isEmpty() ? e : failures.peek());
        }
    }

    private void step(Side side, boolean mayRace) {
        side.races = mayRace ? random.nextInt(3) : 0;
        side.fault = Fault.values()[random.nextInt(mayRace && !hadOutage && random.nextInt(6) == 0 ? 5 : 3)];
        int choice = random.nextInt(10);
        if (choice < 2) {
            compact(side);
        } else if (choice < 5) {
            runAlone(side, nextStatement());
        } else if (side.open.isEmpty() || (choice == 5 && side.open.size() < MAX_OPEN_TRANSACTIONS)) {
            side.open.add(new Open(side.lake.begin(), history.begin()));
            runIn(side, side.open.getLast());
        } else if (choice < 8) {
            runIn(side, side.open.get(random.nextInt(side.open.size())));
        } else {
            Open open = side.open.removeFirst();
            trace.add("COMMIT " + open.lake().session().getRequiredTransactionId());
            settle(side, open.model(), () -> open.lake().run("COMMIT"));
        }
        side.races = 0;
    }

    private SerialStatement nextStatement() {
        return SerialStatement.random(random, ++marks * 1000, partitioned);
    }

    private static Lake session(Side side, SerialStatement statement) {
        return statement.kind() == Kind.OVERWRITE
                ? side.lake.with("insert_existing_partitions_behavior", "OVERWRITE")
                : side.lake;
    }

    private void runIn(Side side, Open open) {
        SerialStatement statement = nextStatement();
        trace.add("%s: %s".formatted(open.lake().session().getRequiredTransactionId(), statement.sql()));
        check(
                session(side, statement).joining(open.lake()),
                statement,
                open.model().run(statement));
    }

    private void runAlone(Side side, SerialStatement statement) {
        trace.add(statement.sql());
        SerialHistory.Transaction model = history.begin();
        long expected = model.run(statement);
        settle(side, model, () -> check(session(side, statement), statement, expected));
    }

    private static void check(Lake lake, SerialStatement statement, long expected) {
        MaterializedResult result = lake.run(statement.sql());
        assertThat(((Number) result.getOnlyValue()).longValue())
                .as(statement.sql())
                .isEqualTo(expected);
    }

    private void settle(Side side, SerialHistory.Transaction model, Runnable commit) {
        Optional<ErrorCodeSupplier> failure = attempt(side, commit);
        if (table.version() > history.latest()) {
            overtakenCommits += model.wasOvertaken() ? 1 : 0;
            model.commit();
            checkRows(failure);
        } else if (failure.isEmpty()) {
            assertThat(model.changesRows()).as("a change is lost").isFalse();
        } else if (failure.get().equals(TRANSACTION_CONFLICT)) {
            assertThat(vectors ? model.hasReasonToFail() : model.wasOvertaken())
                    .as("the conflict has a reason")
                    .isTrue();
        }
    }

    private void compact(Side side) {
        trace.add("optimize");
        int read = history.latest();
        Optional<ErrorCodeSupplier> failure = attempt(side, () -> side.lake.run("ALTER TABLE t EXECUTE optimize"));
        if (table.version() > history.latest()) {
            history.compact();
            checkRows(failure);
        } else if (vectors && failure.equals(Optional.of(TRANSACTION_CONFLICT))) {
            assertThat(history.wasCompactedAfter(read))
                    .as("the conflict has a reason")
                    .isTrue();
        }
    }

    /** Gives the code of a conflict or of an unknown outcome. */
    private Optional<ErrorCodeSupplier> attempt(Side side, Runnable commit) {
        try {
            commit.run();
            trace.add("  ended at version " + table.version());
            return Optional.empty();
        } catch (RuntimeException e) {
            trace.add("  failed: " + e.getMessage());
            ErrorCodeSupplier code = side.down ? SLUICE_COMMIT_OUTCOME_UNKNOWN : TRANSACTION_CONFLICT;
            TrinoExceptionAssert.assertThatTrinoException(e).hasErrorCode(code);
            if (side.down) {
                filesInDoubt.addAll(table.strayFiles());
            }
            return Optional.of(code);
        } finally {
            side.down = false;
        }
    }

    private void checkRows(Optional<ErrorCodeSupplier> failure) {
        assertThat(failure).isNotEqualTo(Optional.of(TRANSACTION_CONFLICT));
        assertThat(table.version()).isEqualTo(history.latest());
        assertThat(observer.run("TABLE t").getMaterializedRows().stream().map(TestSerialHistories::row))
                .as("the rows of version %s", history.latest())
                .containsExactlyInAnyOrderElementsOf(history.rows(history.latest()));
    }

    private void checkFeed() {
        MaterializedResult feed = observer.run("""
                SELECT id, v, p, _commit_version, _change_type IN ('insert', 'update_postimage')
                FROM TABLE(system.table_changes('s', 't'))""");
        for (int version = 1; version <= history.latest(); version++) {
            Multiset<Row> added = HashMultiset.create();
            Multiset<Row> removed = HashMultiset.create();
            for (MaterializedRow change : feed) {
                if ((long) change.getField(3) == version) {
                    ((boolean) change.getField(4) ? added : removed).add(row(change));
                }
            }
            assertThat(Multisets.difference(added, removed))
                    .as("added by version %s", version)
                    .isEqualTo(history.added(version));
            assertThat(Multisets.difference(removed, added))
                    .as("removed by version %s", version)
                    .isEqualTo(history.removed(version));
        }
    }

    private static Row row(MaterializedRow row) {
        return new Row((int) row.getField(0), (int) row.getField(1), (int) row.getField(2));
    }
}
