package dev.sluice.plugin.procedure.clone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.PlainFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestReplica {
    @Test
    void aFailoverFindsEverythingThatTheSourceHad() {
        Lake lake = Lake.create(Map.of("delta.drop-retention", "0s"));
        String refresh =
                "ALTER TABLE main EXECUTE clone(target_schema => 's', target_table => 'replica', replace => true)";
        Path landing = lake.root().resolve("landing");
        String load = "ALTER TABLE %s EXECUTE copy_into('file://" + landing + "')";
        lake.run(
                "CREATE TABLE main COMMENT 'first' WITH (indexed_columns = ARRAY['id']) AS SELECT * FROM UNNEST(sequence(1, 10)) u (id)");
        lake.run(refresh);
        PlainFiles.write(landing.resolve("file"), "optional int64 id;", List.of(11));
        lake.run(load.formatted("main"));
        lake.with("txn_app_id", "stream").with("txn_version", "5").run("INSERT INTO main VALUES 11, 11");
        lake.run("COMMENT ON TABLE main IS 'second'");
        lake.run("COMMENT ON COLUMN main.id IS 'the key'");
        lake.run(refresh);
        // No commit follows this, in either table.
        lake.run("ANALYZE main");
        lake.run(refresh);
        List<String> views = List.of(
                "SHOW STATS FOR %s",
                "DESCRIBE %s",
                "TABLE \"%s$txns\"",
                "SELECT comment FROM system.metadata.table_comments WHERE catalog_name = current_catalog AND schema_name = 's' AND table_name = '%s'");
        List<?> before = views.stream()
                .map(sql -> lake.run(sql.formatted("main")).getMaterializedRows())
                .toList();
        lake.run("DROP TABLE main");

        Lake standby = lake.reopen(Map.of());
        assertThat(views.stream()
                        .map(sql -> standby.run(sql.formatted("replica")).getMaterializedRows())
                        .toList())
                .isEqualTo(before);
        assertThat(standby.run("SHOW STATS FOR replica")
                        .getMaterializedRows()
                        .getFirst()
                        .getField(2))
                .isEqualTo(11.0);
        standby.assertRows("SELECT unindexed_share FROM system.table_health", "VALUES 0e0");
        standby.run(load.formatted("replica"));
        standby.with("txn_app_id", "stream").with("txn_version", "5").run("INSERT INTO replica VALUES 11, 11");
        assertThat(standby.count("SELECT count(*) FROM replica")).isEqualTo(13);
    }
}
