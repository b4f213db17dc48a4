package dev.sluice.plugin.procedure;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.plugin.testing.PlainFiles.row;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.PlainFiles;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Arguments as people type them, and the errors for those that they mistype. */
final class TestTypedArguments {
    private static final Lake LAKE = Lake.create();

    @Test
    void readsDurations() {
        LAKE.run("CREATE TABLE kept AS SELECT 1 id");
        for (String week : List.of("7D", "168 HOURS", "1 week", " 7d ", "interval 7 days")) {
            LAKE.run("CALL system.vacuum('s', 'kept', '%s')".formatted(week));
            assertThat(
                            LAKE.value(
                                    "SELECT operation_parameters['specifiedRetentionMillis'] FROM \"kept$history\" WHERE operation = 'VACUUM START' ORDER BY version DESC LIMIT 1"))
                    .isEqualTo("604800000");
        }
        assertRefused("ALTER TABLE kept EXECUTE vacuum('167 Hours')", "shorter than the minimum");
        assertRefused("SELECT * FROM TABLE(system.vacuum_candidates('s', 'kept', '7'))", "retention is '7'", "'7d'");

        Lake lenient = LAKE.with("vacuum_min_retention", "2 Hours");
        lenient.run("ALTER TABLE kept EXECUTE vacuum('120 minutes')");
        lenient.assertFails("ALTER TABLE kept EXECUTE vacuum('119 minutes')", INVALID_PROCEDURE_ARGUMENT, "2.00h");
    }

    @Test
    void readsSizes() {
        LAKE.run("CREATE TABLE packed AS SELECT 1 id");
        LAKE.run("INSERT INTO packed VALUES 2");
        String files = "SELECT count(*) FROM \"packed$files\"";
        LAKE.run("ALTER TABLE packed EXECUTE optimize(file_size_threshold => ' 10 b')");
        assertThat(LAKE.count(files)).isEqualTo(2);
        LAKE.with("writer_sort_buffer_size", "1 mb").run("ALTER TABLE packed EXECUTE optimize('128 MB', '1g')");
        assertThat(LAKE.count(files)).isEqualTo(1);
        assertRefused(
                "ALTER TABLE packed EXECUTE optimize(target_file_size => 'large')", "target_file_size is 'large'");
    }

    @Test
    void readsTimes() throws IOException {
        LAKE.run("CREATE TABLE timed AS SELECT 0 id");
        LAKE.run("UPDATE timed SET id = 1");
        LAKE.run("UPDATE timed SET id = 2");
        Log log = new Log(LAKE.folder("timed"));
        List<String> times = List.of("2020-03-01T00:00:00Z", "2020-03-02T09:05:00Z", "2020-03-02T09:05:01Z");
        Lake.awaitBackgroundWork(log.table());
        for (int version = 0; version < times.size(); version++) {
            Files.setLastModifiedTime(log.commit(version), FileTime.from(Instant.parse(times.get(version))));
        }
        Lake.forget(log.table());
        Map<String, Integer> versions = Map.of(
                "as_of => DATE '2020-03-02'", 0,
                "as_of => TIMESTAMP '2020-03-02 09:05:00'", 1,
                "as_of => TIMESTAMP '2020-03-02 10:05:01.000000000001 Europe/Berlin'", 2,
                "timestamp => CAST(TIMESTAMP '2020-03-02 10:05:00.999999999999 +01:00' AS varchar)", 1,
                "timestamp => ' 2020-3-2  9:05 utc'", 1,
                "timestamp => '2020/03/02 10:04:59 europe/berlin'", 0,
                "timestamp => '2020-03-02t09:05:01z'", 2,
                "timestamp => 'TIMESTAMP ''2020-03-02 09:05:00'''", 1);
        versions.forEach((argument, version) -> {
            LAKE.run(
                    "ALTER TABLE timed EXECUTE clone(target_schema => 's', target_table => 'then', replace => true, %s)"
                            .formatted(argument));
            assertThat(LAKE.value("TABLE \"then\"")).as(argument).isEqualTo(version);
        });
        LAKE.run("ALTER TABLE timed EXECUTE restore(as_of => DATE '2020-03-02')");
        LAKE.assertRows("TABLE timed", "VALUES 0");
        assertRefused(
                "ALTER TABLE timed EXECUTE restore(version => 1, as_of => DATE '2020-03-02')", "version or as_of");
        assertRefused(
                "ALTER TABLE timed EXECUTE restore(timestamp => '2020-03-02', as_of => DATE '2020-03-02')",
                "timestamp or as_of");
        assertRefused("CALL system.restore('s', 'timed', NULL, '03/02/2020')", "such as '2026-03-01 14:30:00 UTC'");
        assertRefused("CALL system.restore('s', 'timed', NULL, '2020-03-02 09:05:001')", "such as");
    }

    @Test
    void findsNamesInAnyCaseAndWithSpacesOrQuotes() {
        LAKE.run("CREATE TABLE orders AS SELECT 1 id");
        for (String name : List.of("'S', 'ORDERS'", "' s', 'orders '", "'\"s\"', ' \"Orders\"'", "'`s`', '`orders`'")) {
            for (String procedure : List.of("vacuum", "maintain", "checkpoint", "drop_extended_stats")) {
                LAKE.run("CALL system.%s(%s)".formatted(procedure, name));
            }
            LAKE.assertEmpty("SELECT * FROM TABLE(system.vacuum_candidates(%s))".formatted(name));
        }
        assertThat(LAKE.count("SELECT count(*) FROM \"orders$history\" WHERE operation = 'VACUUM END'"))
                .isEqualTo(4);

        LAKE.run("CALL system.clone(' S', 'Orders ', 's ', '\"Copy\"', ' Shallow')");
        LAKE.assertRows("TABLE s.\"copy\"", "VALUES 1");
    }

    @Test
    void prefersTheTableWithJustThatName() {
        for (String table : List.of("twin", "twin ")) {
            LAKE.run("CREATE TABLE \"%s\" AS SELECT 1 id".formatted(table));
            LAKE.run("INSERT INTO \"%s\" VALUES 2".formatted(table));
        }
        LAKE.run("CALL system.restore('s', 'twin ', 0)");
        LAKE.assertRows("TABLE \"twin \"", "VALUES 1");
        LAKE.assertRows("TABLE twin", "VALUES 1, 2");
    }

    @Test
    void takesLocationsWithSpacesAndSlashes() {
        Path landing = LAKE.root().resolve("landing");
        PlainFiles.write(landing.resolve("day=1/a.parquet"), "optional int32 id;", row(1));
        LAKE.run("CREATE TABLE loaded (id integer, day integer)");
        for (String location : List.of("file://%s", " file://%s/ ", "file://%s//")) {
            LAKE.run("ALTER TABLE loaded EXECUTE copy_into(location => '%s', on_changed_file => 'Skip ')"
                    .formatted(location.formatted(landing)));
        }
        LAKE.run("CALL system.convert_to_delta('s', 'adopted', 'file://%s/ ', ARRAY[' \"Day\" INTEGER'])"
                .formatted(landing));
        Path clone = LAKE.root().resolve("placed");
        LAKE.run("CALL system.clone('s', 'adopted', 's', 'placed', 'shallow', NULL, NULL, ' file://%s/ ')"
                .formatted(clone));
        assertThat(LAKE.folder("placed")).isEqualTo(clone);
        for (String table : List.of("loaded", "adopted", "placed")) {
            LAKE.assertRows("TABLE " + table, "VALUES (1, 1)");
        }
        assertRefused("CALL system.forget_clone('s', 'adopted', ' file://%s/ ')".formatted(clone), "is not gone");
    }

    @Test
    void readsAndOffersColumnsAndConstraints() {
        LAKE.run(
                "CREATE TABLE sales (region varchar, amount integer) WITH (bloom_filter_columns = ARRAY[' Region', '\"amount\"'])");
        LAKE.assertRows("SELECT column_name FROM \"sales$indexes\"", "VALUES VARCHAR 'region', 'amount'");
        LAKE.run("ALTER TABLE sales EXECUTE optimize(sorted_by => ARRAY[' \"Region\" desc '])");
        String offer = "Did you mean 'region'?";
        for (String property : List.of("indexed_columns", "sorted_by", "clustered_by")) {
            LAKE.assertFails(
                    "ALTER TABLE sales SET PROPERTIES %s = ARRAY['regoin']".formatted(property),
                    INVALID_TABLE_PROPERTY,
                    offer);
        }
        assertRefused("ALTER TABLE sales EXECUTE optimize(zorder_by => ARRAY['regoin'])", offer);
        assertRefused("ALTER TABLE sales EXECUTE optimize(sorted_by => ARRAY['regoin DESC'])", offer);
        assertThatThrownBy(() -> LAKE.run("ALTER TABLE sales EXECUTE add_constraint('known', 'regoin IS NOT NULL')"))
                .hasMessageContaining(offer);
        Path landing = PlainFiles.write(
                        LAKE.root().resolve("misspelt/a.parquet"), "optional binary regoin (STRING);", row("x"))
                .getParent();
        LAKE.assertFails(
                "ALTER TABLE sales EXECUTE copy_into('%s')".formatted(landing.toUri()), SLUICE_BAD_DATA, offer);

        LAKE.run("ALTER TABLE sales EXECUTE add_constraint(' Positive ', 'amount > 0')");
        LAKE.assertFails(
                "ALTER TABLE sales EXECUTE drop_constraint('postive')",
                StandardErrorCode.NOT_FOUND,
                "Did you mean 'positive'?");
        LAKE.run("ALTER TABLE sales EXECUTE drop_constraint('\"POSITIVE\"')");
        LAKE.run("INSERT INTO sales VALUES ('x', -1)");
    }

    @Test
    void offersModesAndTables() {
        LAKE.run("CREATE TABLE customers (id integer)");
        assertRefused("CALL system.vacuum('s', 'customers', NULL, 'litee')", "Did you mean 'lite'?");
        assertRefused("CALL system.clone('s', 'customers', 's', 'other', 'shalow')", "Did you mean 'shallow'?");
        assertRefused("CALL system.clone_schema('s', 'other', 'depe')", "Did you mean 'deep'?");
        assertRefused(
                "ALTER TABLE customers EXECUTE copy_into(location => '%s', on_changed_file => 'skipp')"
                        .formatted(LAKE.root().resolve("none").toUri()),
                "Did you mean 'skip'?");
        assertRefused("ALTER TABLE customers EXECUTE clone(target_schema => 's')", "target_table is required");
        for (String name : List.of("custmers", "s.customers")) {
            LAKE.assertFails(
                    "CALL system.vacuum('s', '%s')".formatted(name),
                    StandardErrorCode.TABLE_NOT_FOUND,
                    "Did you mean 'customers'?");
        }
        LAKE.assertFails(
                "CALL system.vacuum('absent', 'customers')", StandardErrorCode.TABLE_NOT_FOUND, "absent.customers");
    }

    @Test
    void offersNoTableThatTheCallerCannotSee() throws IOException {
        LAKE.run("CREATE TABLE salaries (id integer)");
        String call = "CALL system.vacuum('s', 'salries')";
        LAKE.assertFails(call, StandardErrorCode.TABLE_NOT_FOUND, "salaries");
        Path rules = Files.writeString(LAKE.root().resolve("rules.json"), """
                {"tables": [{"table": "salaries", "privileges": []}, {"privileges": ["SELECT", "INSERT", "DELETE"]}],
                 "schemas": [{"owner": false}], "procedures": [{"privileges": ["EXECUTE"]}]}""");
        Lake guarded = LAKE.reopen(Map.of("delta.security", "FILE", "security.config-file", rules.toString()));
        assertThatThrownBy(() -> guarded.run(call)).hasMessage("Table s.salries does not exist");
    }

    private static void assertRefused(String sql, String... messageParts) {
        LAKE.assertFails(sql, INVALID_PROCEDURE_ARGUMENT, messageParts);
    }
}
