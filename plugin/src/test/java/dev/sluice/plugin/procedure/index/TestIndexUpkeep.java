package dev.sluice.plugin.procedure.index;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestIndexUpkeep {
    private static final Lake LAKE = Lake.create(Map.of("delta.vacuum.min-retention", "0s"));
    private static final String SECRET = "m7Qz-Kp4w@Vx9.Jb";

    @Test
    void aDeletedValueLeavesNoTraceAfterOptimizeAndVacuum() throws IOException {
        LAKE.run("""
                CREATE TABLE users (email varchar, p int) WITH (partitioned_by = ARRAY['p'], deletion_vectors_enabled = true,
                change_data_feed_enabled = true, bloom_filter_columns = ARRAY['email'], indexed_columns = ARRAY['email'],
                extra_properties = MAP(ARRAY['delta.parquet.compression.codec'], ARRAY['none']))""");
        Indexed table = new Indexed(LAKE, "users");
        Path folder = LAKE.folder("users");
        LAKE.run("INSERT INTO users VALUES ('a', 1), ('%s', 1), ('z', 1)".formatted(SECRET));
        String deadFile = new Log(folder).action(1, "add").get("path").asText();
        // The merged segments hold a file that stays, so they cannot just be deleted.
        LAKE.run("INSERT INTO users VALUES ('b', 2), ('y', 2)");
        table.alter("EXECUTE build_index");
        LAKE.run("DELETE FROM users WHERE email = '%s'".formatted(SECRET));
        assertThat(holders(folder, SECRET))
                .anyMatch(name -> name.startsWith("p=1"))
                .anyMatch(name -> name.startsWith("_change_data"))
                .anyMatch(name -> name.contains("/sorted-"));
        assertThat(holders(folder, deadFile)).anyMatch(name -> name.contains("/bloom-"));

        table.alter("EXECUTE optimize WHERE p = 1");
        table.alter("EXECUTE vacuum(retention => '0s')");
        assertThat(holders(folder, SECRET)).isEmpty();
        assertThat(holders(folder, deadFile)).isEmpty();
        table.assertCoverage("('email', 'bloom', 1, 2, 2), ('email', 'sorted', 1, 2, 2)");
        assertThat(table.pruned("email = 'y'", 1)).isEqualTo(1);
    }

    @Test
    void vacuumKeepsWhatTheRetentionCoversAndRemovesTheRest() throws IOException {
        LAKE.run(
                "CREATE TABLE kept (a bigint, b bigint) WITH (bloom_filter_columns = ARRAY['a'], indexed_columns = ARRAY['b'])");
        Indexed table = new Indexed(LAKE, "kept").insert("id, id", 10, 0, 2, 3);
        Path folder = LAKE.folder("kept");
        Log log = new Log(folder);
        String removedFile = log.action(1, "add").get("path").asText();
        table.alter("EXECUTE build_index");
        LAKE.run("DELETE FROM kept WHERE a % 3 = 0");

        // What a statement leaves when its server dies, and a torn segment.
        LAKE.run(
                "CREATE TABLE lost WITH (bloom_filter_columns = ARRAY['a'], indexed_columns = ARRAY['b']) AS SELECT BIGINT '1' a, BIGINT '1' b");
        Path indexes = table.segments().getFirst().getParent();
        for (Path segment : new Indexed(LAKE, "lost").segments()) {
            Files.copy(segment, indexes.resolve(segment.getFileName()));
        }
        Log.write(Path.of(table.segments().getFirst().toString().replace(".index", "0.index")), "torn");
        List<Path> before = table.segments();
        table.alter("EXECUTE vacuum(retention => '1h')");
        assertThat(table.segments()).hasSize(5).isEqualTo(before);
        assertThat(new Indexed(LAKE, "kept FOR VERSION AS OF 2").pruned("a = 4", 1))
                .isEqualTo(1);

        table.alter("EXECUTE vacuum(retention => '0s')");
        table.assertCoverage("('a', 'bloom', 1, 1, 1), ('b', 'sorted', 1, 1, 1)");
        assertThat(holders(folder, removedFile)).isEmpty();
        assertThat(table.pruned("b = 5", 0)).isEqualTo(1);

        table.alter("SET PROPERTIES bloom_filter_columns = DEFAULT, indexed_columns = DEFAULT");
        table.alter("EXECUTE vacuum(retention => '1h')");
        assertThat(table.segments()).isEmpty();
    }

    @Test
    void requestsGrowWithSegmentsAndClonesKeepTheirIndexes() {
        LAKE.run(
                "CREATE TABLE source (a bigint, b bigint, p bigint) WITH (partitioned_by = ARRAY['p'], bloom_filter_columns = ARRAY['a'], indexed_columns = ARRAY['b'])");
        Indexed table = new Indexed(LAKE, "source").insert("id, id, id % 3", 10, 0, 3, 3);
        assertThat(LAKE.metrics("SELECT b FROM source WHERE a = 13"))
                .containsEntry("indexSegmentsRead", 3L)
                .containsEntry("indexRequests", 4L);
        table.alter("EXECUTE optimize");
        table.assertCoverage("('a', 'bloom', 1, 3, 3), ('b', 'sorted', 1, 3, 3)");
        assertThat(LAKE.reopen(Map.of()).metrics("SELECT b FROM source WHERE a = 13"))
                .containsEntry("indexSegmentsRead", 1L)
                .containsEntry("indexRequests", 2L);

        for (String mode : List.of("shallow", "deep")) {
            LAKE.run("CALL system.clone('s', 'source', 's', '%s', '%s')".formatted(mode, mode));
            Indexed clone = new Indexed(LAKE, mode);
            clone.assertCoverage("('a', 'bloom', 1, 3, 3), ('b', 'sorted', 1, 3, 3)");
            assertThat(clone.pruned("a = 13 AND b = 13", 1)).isEqualTo(2);
        }

        LAKE.run(
                "MERGE INTO source t USING (VALUES 13, 100) s(k) ON t.a = s.k WHEN MATCHED THEN UPDATE SET b = 14 WHEN NOT MATCHED THEN INSERT VALUES (k, 14, 0)");
        table.pruned("b = 14", 3);
        LAKE.run("CALL system.restore('s', 'source', 3)");
        assertThat(table.pruned("b = 13", 1)).isEqualTo(2);
    }

    /** The data, change and index files that hold a text. */
    private static List<String> holders(Path folder, String text) throws IOException {
        List<String> holders = new ArrayList<>();
        for (Path file : Indexed.files(folder)) {
            if (!file.getParent().equals(folder.resolve("_delta_log"))
                    && new String(Files.readAllBytes(file), ISO_8859_1).contains(text)) {
                holders.add(folder.relativize(file).toString());
            }
        }
        return holders;
    }
}
