package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import org.junit.jupiter.api.Test;

/** Schemas, names and views, as far as otherwise only Trino's slow suite for connectors tries them. */
final class TestCatalogStatements {
    private static final Lake LAKE = Lake.create();

    @Test
    void aSchemaKeepsItsLocationAndTablesUnderANewName() {
        String location = "file://" + LAKE.root().resolve("sales");
        LAKE.run("CREATE SCHEMA draft WITH (location = '%s')".formatted(location));
        LAKE.run("CREATE TABLE draft.t AS SELECT 1 id");
        LAKE.run("ALTER SCHEMA draft RENAME TO sales");

        assertThat(LAKE.run("SHOW SCHEMAS").getOnlyColumnAsSet())
                .contains("sales")
                .doesNotContain("draft");
        assertThat((String) LAKE.value("SHOW CREATE SCHEMA sales")).contains("location = '%s'".formatted(location));
        assertThat(LAKE.value("TABLE sales.t")).isEqualTo(1);

        LAKE.run("ALTER TABLE sales.t RENAME TO s.moved");
        LAKE.run("DROP SCHEMA sales");
        assertThat(LAKE.value("TABLE moved")).isEqualTo(1);
    }

    @Test
    void aNameTooLongForTheMetastoreIsRefused() {
        String name = "n".repeat(129);
        LAKE.assertFails("CREATE SCHEMA " + name, NOT_SUPPORTED, "128");
        LAKE.assertFails("CREATE TABLE %s (id integer)".formatted(name), NOT_SUPPORTED, "128");
    }

    @Test
    void aViewIsReplacedAndFollowsItsTableOnRefresh() {
        LAKE.run("CREATE TABLE base AS SELECT 1 a WITH NO DATA");
        LAKE.run("CREATE VIEW whole AS SELECT 'first' a");
        LAKE.run("CREATE OR REPLACE VIEW whole AS SELECT * FROM base");
        LAKE.assertEmpty("TABLE whole");
        LAKE.run("ALTER TABLE base ADD COLUMN b integer");
        LAKE.run("ALTER VIEW whole REFRESH");
        assertThat(LAKE.run("TABLE whole").getColumnNames()).containsExactly("a", "b");
    }
}
