package dev.sluice.producttests;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Sets;
import dev.sluice.producttests.services.DeltaRs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A table on which delta-rs and Sluice take turns. Each turn says what it does to the rows, which are kept here apart
 * from both engines, and then both must read those. In statements, {@code $table} is the table's name.
 */
final class DeltaRsTable {
    private final Sql sql;
    private final DeltaRs deltaRs;
    private final String schema;
    private final String location;
    private final Path folder;
    private final boolean changeFeed;
    private final List<Rows> versions = new ArrayList<>();

    /** What a version must hold. */
    static final class Rows {
        private final Map<Integer, Item> items = new HashMap<>();
        private boolean withNote;
        /** Whether the feed shows whole files coming and going, and so may also name rows that stay. */
        private boolean byFiles;

        Rows put(List<Item> added) {
            added.forEach(item -> items.put(item.id(), item));
            return this;
        }

        Rows update(Predicate<Item> condition, UnaryOperator<Item> change) {
            items.replaceAll((_, item) -> condition.test(item) ? change.apply(item) : item);
            return this;
        }

        Rows delete(Predicate<Item> condition) {
            items.values().removeIf(condition);
            return this;
        }

        Rows addNoteColumn() {
            withNote = true;
            return this;
        }

        Rows resetTo(Rows other) {
            items.clear();
            items.putAll(other.items);
            withNote = other.withNote;
            return this;
        }

        Rows replacesFiles() {
            byFiles = true;
            return this;
        }

        private List<String> text(Predicate<Item> condition) {
            return items.values().stream()
                    .filter(condition)
                    .map(item -> item.text(withNote))
                    .toList();
        }
    }

    DeltaRsTable(Lake lake, DeltaRs deltaRs, boolean changeFeed) {
        this.sql = new Sql(lake.server());
        this.deltaRs = deltaRs;
        this.schema = sql.newSchema(Lake.DISK).substring(Lake.DISK.length() + 1);
        this.location = lake.newLocation(Lake.DISK);
        this.folder = lake.folder(location);
        this.changeFeed = changeFeed;
    }

    void createInDeltaRs(String partitions) {
        deltaRs.evaluate(
                folder,
                "write(%s, partition_by=[%s], configuration={'delta.checkpointInterval': '3', 'delta.enableChangeDataFeed': '%s'})"
                        .formatted(arrow(List.of()), partitions, changeFeed));
        sql.update("CALL %s.system.register_table('%s', 't', '%s')".formatted(Lake.DISK, schema, location));
        versions.add(new Rows());
    }

    void createInSluice(String partitions, boolean deletionVectors) {
        sql.update(named("""
                CREATE TABLE $table (%s) WITH (location = '%s', partitioned_by = ARRAY[%s], checkpoint_interval = 3,
                change_data_feed_enabled = %s, deletion_vectors_enabled = %s)""".formatted(Item.SQL_COLUMNS, location, partitions, changeFeed, deletionVectors)));
        versions.add(new Rows());
    }

    int version() {
        return versions.size() - 1;
    }

    Rows at(int version) {
        return versions.get(version);
    }

    /** The rows as a {@code VALUES} list. */
    String values(List<Item> items) {
        return items.stream().map(item -> item.sql(at(version()).withNote)).collect(joining(", ", "VALUES ", ""));
    }

    /** The rows as a table of Arrow's, with the column {@code note} if the table or one of them has it. */
    String arrow(List<Item> items) {
        boolean withNote = (!versions.isEmpty() && at(version()).withNote)
                || items.stream().anyMatch(item -> item.note() != null);
        return "pyarrow.Table.from_pylist([%s], pyarrow.schema([%s%s]))"
                .formatted(
                        items.stream().map(Item::python).collect(joining(", ")),
                        Item.ARROW_COLUMNS,
                        withNote ? ", ('note', 'string')" : "");
    }

    void deltaRs(String expression, Consumer<Rows> effect) {
        deltaRs.evaluate(folder, expression);
        check("delta-rs: " + expression, effect);
    }

    void sluice(String statement, Consumer<Rows> effect) {
        // Table procedures return rows.
        sql.inOneSession(named(statement));
        check("Sluice: " + statement, effect);
    }

    void assertBothRefuse(Item item, String constraint) {
        assertThatThrownBy(() -> sql.update(named("INSERT INTO $table " + values(List.of(item)))))
                .cause()
                .hasMessageContainingAll("constraint", constraint);
        assertThatThrownBy(() -> deltaRs.evaluate(folder, "write(%s, mode='append')".formatted(arrow(List.of(item)))))
                .hasMessageContaining("failed validation");
    }

    private void check(String turn, Consumer<Rows> effect) {
        Rows before = at(version());
        Rows after = new Rows().resetTo(before);
        effect.accept(after);
        versions.add(after);
        assertThat(fromSluice("SELECT max(version) FROM %s.%s.\"t$history\"".formatted(Lake.DISK, schema)))
                .as("the version after %s", turn)
                .containsExactly(Integer.toString(version()));

        checkRows(turn, "true", _ -> true);
        // The greatest amount lies on a file's bound, so wrong statistics would hide it.
        int greatest = after.items.values().stream()
                .map(Item::amount)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        checkRows(turn, "amount >= " + greatest, item -> item.amount() >= greatest);
        // A feed cannot cross a change of the columns.
        if (changeFeed && before.withNote == after.withNote) {
            checkFeed(turn, before, after);
        }
    }

    private void checkRows(String turn, String condition, Predicate<Item> matches) {
        List<String> expected = at(version()).text(matches);
        assertThat(fromSluice("SELECT %s FROM $table WHERE %s".formatted(columns(Item.SQL_TEXT), condition)))
                .as("Sluice's rows where %s after %s", condition, turn)
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(deltaRs.evaluate(
                        folder, "query('SELECT %s FROM t WHERE %s')".formatted(columns(Item.NAMES), condition)))
                .as("the rows of delta-rs where %s after %s", condition, turn)
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private void checkFeed(String turn, Rows before, Rows after) {
        List<String> expected = new ArrayList<>();
        for (int id : Sets.union(before.items.keySet(), after.items.keySet())) {
            Item old = before.items.get(id);
            Item current = after.items.get(id);
            boolean updated = old != null && current != null && !after.byFiles;
            if (old != null && !old.equals(current)) {
                expected.add((updated ? "update_preimage, " : "delete, ") + old.text(after.withNote));
            }
            if (current != null && !current.equals(old)) {
                expected.add((updated ? "update_postimage, " : "insert, ") + current.text(after.withNote));
            }
        }
        List<String> feed = fromSluice("SELECT _change_type, %s FROM TABLE(%s.system.table_changes('%s', 't', %s))"
                .formatted(columns(Item.SQL_TEXT), Lake.DISK, schema, version() - 1));
        assertThat(after.byFiles ? withoutKeptRows(feed) : feed)
                .as("Sluice's feed of %s", turn)
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(deltaRs.evaluate(
                        folder,
                        "pyarrow.table(table().load_cdf(starting_version=%s).read_all()).select('_change_type, %s'.split(', '))"
                                .formatted(version(), columns(Item.NAMES))))
                .as("the feed of %s in delta-rs", turn)
                .containsExactlyInAnyOrderElementsOf(feed);
    }

    private static List<String> withoutKeptRows(List<String> feed) {
        Set<String> all = Set.copyOf(feed);
        return feed.stream()
                .filter(change -> !all.contains(change.replaceFirst("^\\w+", "insert"))
                        || !all.contains(change.replaceFirst("^\\w+", "delete")))
                .toList();
    }

    private String columns(String first) {
        return first + (at(version()).withNote ? ", note" : "");
    }

    private List<String> fromSluice(String query) {
        return sql.rows(named(query)).stream()
                .map(row -> row.stream().map(String::valueOf).collect(joining(", ")))
                .toList();
    }

    private String named(String statement) {
        return statement.replace("$table", Lake.DISK + "." + schema + ".t");
    }
}
