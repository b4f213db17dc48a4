package dev.sluice.plugin.damage;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Maps;
import com.google.common.io.Closer;
import dev.sluice.log.testing.Damage;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.PlainFiles;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryFailedException;
import io.trino.util.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Damages each kind of file that Sluice writes beside the log. Every read is right or fails by name. */
@Tag("slow")
final class TestDamagedFiles {
    private static final int FLIPS = 4 * Integer.getInteger("sluice.seeds", 1);
    private static final String ROWS =
            "SELECT id, format('name %%s', id %% 7) name, id * 1.5e0 price, ARRAY[id, NULL] list FROM UNNEST(sequence(%s, 400, 2)) t(id)";
    private static final Lake LAKE = Lake.create(Map.of("delta.vacuum.min-retention", "0s"));

    private final Random random = new Random(13);

    @Test
    void dataFiles() throws IOException {
        createInTwoFiles("data", "bloom_filter_columns = ARRAY['price']");
        String[] queries = {
            "TABLE data", "SELECT name FROM data WHERE price = 150", "SELECT id FROM data WHERE name = 'name 3'"
        };
        assertReadsSurvive(files("data", ".*\\.parquet"), queries);
        LAKE.run("ALTER TABLE data EXECUTE optimize");
        assertReadsSurvive(
                List.of(Path.of(((String) LAKE.value("SELECT path FROM \"data$files\"")).replace("file://", ""))),
                queries);
    }

    @Test
    void deletionVectors() throws IOException {
        createInTwoFiles("vectors", "deletion_vectors_enabled = true");
        // Vectors of one size and count, which only their bits tell apart.
        LAKE.run("DELETE FROM vectors WHERE id IN (11, 21)");
        LAKE.run("DELETE FROM vectors WHERE id IN (100, 200)");
        assertReadsSurvive(files("vectors", "deletion_vector_.*"), "SELECT id FROM vectors");
    }

    @Test
    void changeFiles() throws IOException {
        createInTwoFiles("changed", "change_data_feed_enabled = true");
        LAKE.run("UPDATE changed SET price = 1 WHERE id = 7");
        LAKE.run("UPDATE changed SET price = 2 WHERE id = 8");
        assertReadsSurvive(
                files("changed", "_change_data/.*"),
                "SELECT id, price, _change_type, _commit_version FROM TABLE(system.table_changes('s', 'changed', 1))");
    }

    @Test
    void indexSegments() throws IOException {
        createInTwoFiles("indexed", "bloom_filter_columns = ARRAY['price'], indexed_columns = ARRAY['id']");
        assertReadsSurvive(
                files("indexed", ".*/indexes/.*"),
                "SELECT id FROM indexed WHERE price IN (150, 151.5)",
                "SELECT price FROM indexed WHERE id BETWEEN 77 AND 78");
    }

    @Test
    void statistics() throws IOException {
        LAKE.run("CREATE TABLE analyzed AS " + ROWS.formatted(1));
        assertReadsSurvive(
                files("analyzed", ".*/extended_stats.json"),
                "SELECT count(DISTINCT a.name), count(*) FROM analyzed a JOIN analyzed b ON a.id = b.id");
    }

    @Test
    void theRecordOfLoadedFiles() throws IOException {
        LAKE.run("CREATE TABLE loaded (id bigint)");
        Path landing = LAKE.root().resolve("landing");
        String load = "ALTER TABLE loaded EXECUTE copy_into('file://%s')".formatted(landing);
        for (int id = 1; id <= 3; id++) {
            PlainFiles.write(landing.resolve("file" + id), "optional int64 id;", List.of(id));
            LAKE.run(load);
        }
        assertReadsSurvive(files("loaded", ".*/loads/.*"), load, "TABLE loaded");
    }

    @Test
    void theRecordsOfClonesAndVacuums() throws IOException {
        for (String table : List.of("source", "other")) {
            LAKE.run("CREATE TABLE %s AS %s".formatted(table, ROWS.formatted(1)));
            LAKE.run("CALL system.clone('s', '%1$s', 's', '%1$s_clone', 'shallow')".formatted(table));
        }
        LAKE.run("CREATE OR REPLACE TABLE source AS " + ROWS.formatted(2));
        String vacuum = "CALL system.vacuum('s', 'source', '0s', '%s')";
        LAKE.run(vacuum.formatted("full"));
        String[] statements = {vacuum.formatted("lite"), vacuum.formatted("full"), "TABLE source", "TABLE source_clone"
        };
        assertReadsSurvive(
                List.of(
                        files("source", ".*/clones/.*").getFirst(),
                        files("other", ".*/clones/.*").getFirst()),
                statements);
        assertReadsSurvive(files("source", ".*/(last.json|_last_vacuum_info)"), statements);
        assertReadsSurvive(files("source_clone", ".*/origin.json"), statements);
    }

    private static void createInTwoFiles(String table, String properties) {
        LAKE.run("CREATE TABLE %s WITH (%s) AS %s".formatted(table, properties, ROWS.formatted(1)));
        LAKE.run("INSERT INTO %s %s".formatted(table, ROWS.formatted(2)));
    }

    private static List<Path> files(String table, String pattern) {
        Path folder = LAKE.folder(table);
        List<Path> files = FileTree.files(folder)
                .filter(file -> folder.relativize(file).toString().matches(pattern))
                .sorted()
                .toList();
        assertThat(files).as(pattern).isNotEmpty();
        return files;
    }

    private void assertReadsSurvive(List<Path> files, String... statements) throws IOException {
        Map<String, ImmutableMultiset<MaterializedRow>> right = Maps.toMap(List.of(statements), TestDamagedFiles::rows);
        for (List<Damage> damage : mishaps(files)) {
            during(damage, () -> {
                LAKE.run("CALL system.flush_metadata_cache()");
                right.forEach((sql, rows) -> assertRightOrNamed(sql, rows, damage));
            });
        }
        LAKE.run("CALL system.flush_metadata_cache()");
        right.forEach((sql, rows) -> assertThat(rows(sql)).as(sql).isEqualTo(rows));
    }

    /** Each file is damaged alone, and is swapped with the next one. */
    private List<List<Damage>> mishaps(List<Path> files) throws IOException {
        List<List<Damage>> mishaps = new ArrayList<>();
        for (Path file : files) {
            byte[] whole = Files.readAllBytes(file);
            Damage.allOf(file.toString(), whole, FLIPS, random).forEach(damage -> mishaps.add(List.of(damage)));
            Path next = files.get((files.indexOf(file) + 1) % files.size());
            if (!next.equals(file)) {
                mishaps.add(List.of(
                        Damage.swap(file.toString(), next.toString(), Files.readAllBytes(next)),
                        Damage.swap(next.toString(), file.toString(), whole)));
            }
        }
        return mishaps;
    }

    /** Runs a check while the files are damaged, and then puts them back. They keep their times, as on a failing disk. */
    private static void during(List<Damage> damage, Runnable check) throws IOException {
        try (Closer repairs = Closer.create()) {
            for (Damage part : damage) {
                Path file = Path.of(part.file());
                byte[] whole = Files.readAllBytes(file);
                FileTime time = Files.getLastModifiedTime(file);
                repairs.register(() -> Files.setLastModifiedTime(Files.write(file, whole), time));
                if (part.content().isPresent()) {
                    Files.setLastModifiedTime(Files.write(file, part.content().get()), time);
                } else {
                    Files.delete(file);
                }
            }
            check.run();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("%s: %s".formatted(damage, e.getMessage()), e);
        }
    }

    private static void assertRightOrNamed(String sql, ImmutableMultiset<MaterializedRow> right, List<Damage> damage) {
        try {
            assertThat(rows(sql)).as(sql).isEqualTo(right);
        } catch (QueryFailedException e) {
            assertThat(Failures.toFailure(e.getCause()).errorCode().getName())
                    .as("%s: %s", sql, e.getMessage())
                    .startsWith("SLUICE_");
            // A record that now points elsewhere is still valid, so the error is about the clone that it describes.
            Stream<String> names = damage.stream()
                    .map(part -> Path.of(part.file()).getFileName().toString());
            assertThat(e.getMessage())
                    .as(sql)
                    .containsAnyOf(Stream.concat(names, Stream.of("Nothing was deleted, since the shallow clone"))
                            .toArray(String[]::new));
        }
    }

    private static ImmutableMultiset<MaterializedRow> rows(String sql) {
        return ImmutableMultiset.copyOf(LAKE.run(sql).getMaterializedRows());
    }
}
