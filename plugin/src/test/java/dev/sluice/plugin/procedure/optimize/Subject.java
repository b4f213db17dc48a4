package dev.sluice.plugin.procedure.optimize;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The table {@code t} of a test, with ways to look at its files. */
record Subject(Lake lake, Log log) {
    /** @param definition what follows {@code CREATE TABLE t} */
    static Subject create(String definition) {
        return create(Lake.create(), definition);
    }

    static Subject create(Lake lake, String definition) {
        lake.run("CREATE TABLE t " + definition);
        return new Subject(lake, new Log(lake.folder("t")));
    }

    /** The numbers below a limit, as the column {@code n}. */
    static String numbers(int limit) {
        return "(SELECT high * 1000 + low AS n FROM UNNEST(sequence(0, %s)) AS h (high), UNNEST(sequence(0, 999)) AS l (low) WHERE high * 1000 + low < %s)"
                .formatted((limit - 1) / 1000, limit);
    }

    /** A number below a limit that looks random, and is the same for the same {@code n}. */
    static String scattered(int seed, int limit) {
        return "(abs(from_big_endian_64(xxhash64(to_big_endian_64(n * 100 + %s)))) %% %s)".formatted(seed, limit);
    }

    Subject in(Lake other) {
        return new Subject(other, log);
    }

    /** @param rest the arguments and the filter */
    Map<String, Long> optimize(String rest) {
        return lake.run("ALTER TABLE t EXECUTE optimize" + rest).getMaterializedRows().stream()
                .collect(toImmutableMap(row -> (String) row.getField(0), row -> (Long) row.getField(1)));
    }

    void assertNothingToDo(String rest) {
        long version = version();
        assertThat(optimize(rest).values()).containsOnly(0L);
        assertThat(version()).isEqualTo(version);
    }

    List<MaterializedRow> rows() {
        return lake.run("TABLE t").getMaterializedRows();
    }

    void assertRows(List<MaterializedRow> expected) {
        assertThat(HashMultiset.create(rows())).isEqualTo(HashMultiset.create(expected));
    }

    /** A number for each row, by file and in the file's order. */
    Collection<List<Long>> byFile(String expression) {
        return lake
                .run("SELECT \"$path\", CAST(%s AS bigint) FROM t".formatted(expression))
                .getMaterializedRows()
                .stream()
                .collect(Collectors.groupingBy(
                        row -> row.getField(0), Collectors.mapping(row -> (Long) row.getField(1), Collectors.toList())))
                .values();
    }

    /** The share of files whose bounds rule out a value of a column, on average over the values up to a limit. */
    double skippedShare(String column, int limit) {
        return 1
                - last("add").stream()
                                .map(file -> Log.json(file.get("stats").asText()))
                                .mapToDouble(stats -> stats.at("/maxValues/" + column)
                                                .doubleValue()
                                        - stats.at("/minValues/" + column).doubleValue()
                                        + 1)
                                .average()
                                .orElseThrow()
                        / limit;
    }

    long version() {
        return log.latestVersion();
    }

    List<ObjectNode> last(String kind) {
        return log.actions(version(), kind);
    }

    /** Every file outside the log. */
    Set<Path> files() {
        return FileTree.outsideLog(log.table());
    }

    /** The table in another catalog, which calls back before it creates a data file. */
    Subject beforeEachNewFile(Map<String, String> properties, Runnable callback) {
        return in(lake.watching(properties, "newOutputFile", file -> {
            if (!file.path().contains("_delta_log")) {
                callback.run();
            }
        }));
    }

    /** The table in a catalog in whose first write a rival's statement commits. */
    Subject losingTo(String rival) {
        Supplier<MaterializedResult> once = Suppliers.memoize(() -> lake.run(rival));
        return beforeEachNewFile(Map.of(), () -> requireNonNull(once.get()));
    }
}
