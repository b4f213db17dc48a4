package dev.sluice.optimizeprocedure.race;

import static dev.sluice.optimizeprocedure.testing.MemoryLake.assertFails;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.optimizeprocedure.race.RowTable.Row;
import io.trino.spi.predicate.Domain;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes wait for their commit in a seeded order. Exactly those fail whose ids a winner has touched. */
final class TestReconcilers {
    private static final int IDS = 24;
    private static final int COMMITS = 60;
    private static final int WAITING = 4;
    /** Marks a compaction among the writes. Only one waits at a time. */
    private static final long LAYOUT = -1;

    private final List<Row> model = new ArrayList<>();

    /** @param touched the ids that winners have changed since it began */
    private record Pending(
            TableTransaction transaction, Set<Long> reads, Set<Long> writes, Runnable effect, Set<Long> touched) {
        Pending(TableTransaction transaction, Set<Long> reads, Set<Long> writes, Runnable effect) {
            this(transaction, reads, writes, effect, new HashSet<>());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void onlyChangesOfTheSameRowsConflict(int seed, @TempDir Path spillFolder) {
        Random random = new Random(seed);
        RowTable table = new RowTable(spillFolder);
        LongStream.range(0, 2 * IDS).forEach(row -> model.add(new Row(row % IDS, 0)));
        table.append(model).commit();
        List<Pending> waiting = new ArrayList<>();
        for (int commit = 0; commit < COMMITS; commit++) {
            while (waiting.size() < WAITING) {
                waiting.add(prepare(table, random, waiting));
            }
            Pending next = waiting.remove(random.nextInt(WAITING));
            if (next.writes().isEmpty() || Collections.disjoint(next.reads(), next.touched())) {
                next.transaction().commit();
                next.effect().run();
                waiting.forEach(other -> other.touched().addAll(next.writes()));
            } else {
                assertFails(next.transaction()::commit, TRANSACTION_CONFLICT, "was committed while");
            }
            assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(model);
        }
        waiting.forEach(pending -> pending.transaction().abort());
        assertThat(table.storedFiles()).containsExactlyInAnyOrderElementsOf(table.committedFiles());
    }

    private Pending prepare(RowTable table, Random random, List<Pending> waiting) {
        int choice = random.nextInt(8);
        long id = random.nextInt(IDS);
        if (choice < 2 && waiting.stream().noneMatch(other -> other.writes().contains(LAYOUT))) {
            return new Pending(table.compact(random), Set.of(), Set.of(LAYOUT), () -> {});
        }
        if (choice == 2) {
            List<Row> rows = List.of(new Row(id, 0), new Row(id, 0), new Row((id + 9) % IDS, 0));
            return new Pending(table.append(rows), Set.of(), Set.of(id, (id + 9) % IDS), () -> model.addAll(rows));
        }
        Set<Long> ids = Set.of(id, (id + 5) % IDS);
        boolean delete = choice == 3;
        Set<Long> present = new HashSet<>(ids);
        present.retainAll(model.stream().map(Row::id).toList());
        return new Pending(table.change(Domain.multipleValues(BIGINT, List.copyOf(ids)), delete), ids, present, () -> {
            model.removeIf(row -> delete && present.contains(row.id()));
            model.replaceAll(row -> present.contains(row.id()) ? new Row(row.id(), row.value() + 1) : row);
        });
    }
}
