package dev.sluice.producttests;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.assertj.core.api.SoftAssertions;

/**
 * A table under load, with a record of every write and answer. Each write names itself in its commit, and the table is
 * serializable, so replaying the writes in the order of the history gives the rows of every version.
 */
final class SoakTable {
    static final int WRITE_KINDS = 4;
    static final int READ_KINDS = 4;

    private static final int PARTITIONS = 4;
    private static final int FIRST_ROWS = 400;

    private final SoakClient client;
    private final String name;
    private final AtomicLong nextId = new AtomicLong(FIRST_ROWS);
    private final Map<String, Write> writes = new ConcurrentHashMap<>();
    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();

    /** Changes the amount of each id as the statement does, and returns the number of rows changed. */
    private interface Effect {
        long apply(SortedMap<Long, Long> amounts);
    }

    private record Change(String sql, Effect effect) {}

    private record Write(SoakClient.Attempt attempt, Effect effect) {}

    private record Query(String sql, Function<SortedMap<Long, Long>, List<List<Long>>> model) {}

    private record Answer(SoakClient.Attempt attempt, Query query, HashCode rows) {}

    SoakTable(SoakClient client, String name, String properties) {
        this.client = client;
        this.name = name;
        client.require("""
                CREATE TABLE %s WITH (partitioned_by = ARRAY['part'], %s, extra_properties = MAP(
                    ARRAY['delta.isolationLevel', 'delta.deletedFileRetentionDuration'], ARRAY['Serializable', 'interval %s seconds']))
                AS SELECT id, id AS amount, id %% %s AS part FROM UNNEST(sequence(0, %s)) u (id)""".formatted(name, properties, SoakClient.RETENTION.toSeconds(), PARTITIONS, FIRST_ROWS - 1));
    }

    String name() {
        return name;
    }

    void write(int kind, Random random) {
        int part = random.nextInt(PARTITIONS);
        Change change =
                switch (kind) {
                    case 0 -> insert(nextId.getAndAdd(PARTITIONS + 2));
                    case 1 -> update(part, random.nextInt(3), random.nextLong(1, 1_000_000));
                    case 2 -> delete(part, random.nextInt(11));
                    default -> merge(part, random.nextInt(FIRST_ROWS / PARTITIONS), random.nextLong(1, 1_000_000));
                };
        SoakClient.Attempt attempt = client.attempt(change.sql(), _ -> {});
        writes.put(attempt.comment(), new Write(attempt, change.effect()));
    }

    /** The kinds are a whole scan, and scans that partitions, indexes and the log's statistics serve. */
    void read(int kind, Random random) {
        int part = random.nextInt(PARTITIONS);
        long key = random.nextLong(nextId.get());
        Query query =
                switch (kind) {
                    case 0 -> rowsWhere("true", _ -> true);
                    case 1 -> rowsWhere("part = " + part, id -> id % PARTITIONS == part);
                    case 2 -> rowsWhere("id IN (%s, %s)".formatted(key, key + 5), id -> id == key || id == key + 5);
                    default ->
                        new Query(
                                "SELECT count(*), max(id) FROM " + name,
                                amounts -> List.of(List.of((long) amounts.size(), amounts.lastKey())));
                };
        List<List<Object>> rows = new ArrayList<>();
        SoakClient.Attempt attempt = client.attempt(query.sql(), rows::add);
        if (attempt.succeeded()) {
            answers.add(new Answer(attempt, query, digest(rows)));
        }
    }

    /**
     * An answer must be that of a version which has every write that was acknowledged before the query started, and no
     * write that started after it ended.
     */
    void verify(SoftAssertions softly) {
        List<String> comments =
                client.require("SELECT user_metadata FROM \"%s$history\" ORDER BY version".formatted(name)).stream()
                        .map(row -> (String) row.getFirst())
                        .filter(comment -> comment != null && writes.containsKey(comment))
                        .toList();
        softly.assertThat(comments).as("the commits of %s", name).doesNotHaveDuplicates();
        Set<String> committed = Set.copyOf(comments);
        List<SoakClient.Attempt> attempts =
                writes.values().stream().map(Write::attempt).toList();
        softly.assertThat(attempts)
                .as("acknowledged writes without a commit")
                .filteredOn(
                        write -> write.succeeded() && write.rowsWritten() > 0 && !committed.contains(write.comment()))
                .isEmpty();
        softly.assertThat(attempts)
                .as("refused writes with a commit")
                .filteredOn(write -> write.conflicted() && committed.contains(write.comment()))
                .isEmpty();

        SortedMap<Long, Long> amounts = new TreeMap<>();
        LongStream.range(0, FIRST_ROWS).forEach(id -> amounts.put(id, id));
        List<Write> history = comments.stream().map(writes::get).toList();
        List<Answer> unmatched = new ArrayList<>(answers);
        long lastStart = Long.MIN_VALUE;
        for (int applied = 0; ; applied++) {
            long earliest = lastStart;
            long latest = history.stream()
                    .skip(applied)
                    .map(Write::attempt)
                    .filter(SoakClient.Attempt::succeeded)
                    .mapToLong(SoakClient.Attempt::end)
                    .min()
                    .orElse(Long.MAX_VALUE);
            unmatched.removeIf(answer -> answer.attempt().end() >= earliest
                    && answer.attempt().start() <= latest
                    && digest(answer.query().model().apply(amounts)).equals(answer.rows()));
            if (applied == history.size()) {
                break;
            }
            Write write = history.get(applied);
            long changed = write.effect().apply(amounts);
            if (write.attempt().succeeded()) {
                softly.assertThat(write.attempt().rowsWritten())
                        .as(write.attempt().sql())
                        .isEqualTo(changed);
            }
            lastStart = Math.max(lastStart, write.attempt().start());
        }
        softly.assertThat(unmatched.stream().map(Answer::attempt))
                .as("answers that match no version of their time")
                .isEmpty();
        Query all = rowsWhere("true", _ -> true);
        softly.<Object>assertThat(client.require(all.sql()))
                .as("the last version of %s", name)
                .isEqualTo(all.model().apply(amounts));
    }

    /** It writes to every partition, so a part of it would show. */
    private Change insert(long first) {
        long last = first + PARTITIONS + 1;
        return new Change(
                "INSERT INTO %s SELECT id, id, id %% %s FROM UNNEST(sequence(%s, %s)) u (id)"
                        .formatted(name, PARTITIONS, first, last),
                amounts -> {
                    LongStream.rangeClosed(first, last).forEach(id -> amounts.put(id, id));
                    return last - first + 1;
                });
    }

    private Change update(int part, int remainder, long raise) {
        return new Change(
                "UPDATE %s SET amount = amount + %s WHERE part = %s AND id %% 3 = %s"
                        .formatted(name, raise, part, remainder),
                amounts -> {
                    List<Long> ids = ids(amounts, id -> id % PARTITIONS == part && id % 3 == remainder);
                    ids.forEach(id -> amounts.merge(id, raise, Long::sum));
                    return ids.size();
                });
    }

    private Change delete(int part, int remainder) {
        return new Change(
                "DELETE FROM %s WHERE part = %s AND id %% 11 = %s".formatted(name, part, remainder), amounts -> {
                    List<Long> ids = ids(amounts, id -> id % PARTITIONS == part && id % 11 == remainder);
                    ids.forEach(amounts::remove);
                    return ids.size();
                });
    }

    /** Its ids are among the first rows, which no insert has. */
    private Change merge(int part, int position, long raise) {
        List<Long> ids = LongStream.range(position, position + 8)
                .map(row -> (row * PARTITIONS + part) % FIRST_ROWS)
                .boxed()
                .toList();
        return new Change("""
                MERGE INTO %1$s t USING (SELECT * FROM UNNEST(ARRAY%2$s) u (id)) s ON t.part = %3$s AND t.id = s.id
                WHEN MATCHED THEN UPDATE SET amount = t.amount + %4$s
                WHEN NOT MATCHED THEN INSERT VALUES (s.id, %4$s, %3$s)""".formatted(name, ids, part, raise), amounts -> {
            ids.forEach(id -> amounts.merge(id, raise, Long::sum));
            return ids.size();
        });
    }

    private Query rowsWhere(String filter, LongPredicate matches) {
        return new Query(
                "SELECT id, amount FROM %s WHERE %s ORDER BY id".formatted(name, filter),
                amounts -> ids(amounts, matches).stream()
                        .map(id -> List.of(id, amounts.get(id)))
                        .toList());
    }

    private static List<Long> ids(SortedMap<Long, Long> amounts, LongPredicate matches) {
        return amounts.keySet().stream().filter(matches::test).toList();
    }

    private static HashCode digest(List<?> rows) {
        return Hashing.sha256().hashString(rows.toString(), UTF_8);
    }
}
