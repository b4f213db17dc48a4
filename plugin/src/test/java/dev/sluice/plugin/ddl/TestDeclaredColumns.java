package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.INVALID_COLUMN_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestDeclaredColumns {
    private static final Lake LAKE = Lake.create();

    @Test
    void generatedAndIdentityColumnsAreFilledAndShown() {
        LAKE.run("""
                CREATE TABLE events (
                  id bigint WITH (identity = 'always', identity_start = 100, identity_step = -10),
                  number bigint WITH (identity = 'By Default'),
                  happened timestamp(6),
                  day date NOT NULL WITH (generated_as = 'CAST("happened" AS date)'),
                  year integer WITH (generated_as = 'year(happened)'))
                WITH (partitioned_by = ARRAY['day'])""");
        String shown = (String) LAKE.value("SHOW CREATE TABLE events");
        assertThat(shown.replaceAll("\\s+", " "))
                .contains(
                        "identity = 'always', identity_start = 100, identity_step = -10",
                        "identity = 'by_default', identity_start = 1, identity_step = 1",
                        "generated_as = 'CAST(`happened` AS date)', not_null = true");
        LAKE.run(shown.replace(".events", ".copy").replaceFirst("location = '.*',", ""));
        assertThat(new Log(LAKE.folder("copy")).action(0, "metaData").path("schemaString"))
                .isEqualTo(new Log(LAKE.folder("events")).action(0, "metaData").path("schemaString"));

        LAKE.run("INSERT INTO copy (happened) VALUES TIMESTAMP '2026-03-01 10:00:00'");
        LAKE.run("INSERT INTO copy (number, happened) VALUES (7, TIMESTAMP '2025-01-02 10:00:00')");
        LAKE.assertRows(
                "SELECT id, number, day, year FROM copy",
                "VALUES (BIGINT '100', BIGINT '1', DATE '2026-03-01', 2026), (90, 7, DATE '2025-01-02', 2025)");
        assertThatThrownBy(() -> LAKE.run("INSERT INTO copy (happened) VALUES NULL"))
                .hasMessageContaining("day");
        LAKE.assertFails(
                "ALTER TABLE copy ADD COLUMN more bigint WITH (identity = 'always')",
                NOT_SUPPORTED,
                "Only CREATE TABLE");
    }

    @Test
    void whatAnotherEngineCouldNotKeepIsRefused() {
        Map<String, String> reasons = ImmutableMap.<String, String>builder()
                .put("c integer WITH (identity = 'always')", "must be a bigint")
                .put("c bigint WITH (identity = 'sometimes')", "'always' or 'by_default'")
                .put("c bigint WITH (identity = 'always', identity_step = 0)", "cannot be 0")
                .put("c bigint WITH (identity_start = 5)", "need identity")
                .put("c bigint WITH (identity = 'always', generated_as = 'x')", "cannot have both")
                .put("c bigint DEFAULT 1 WITH (generated_as = 'x')", "cannot have a DEFAULT")
                .put("c bigint WITH (generated_as = 'c + 1')", "cannot use c")
                .put("c bigint WITH (identity = 'always'), d bigint WITH (generated_as = 'c')", "cannot use c")
                .put("c bigint WITH (generated_as = 'missing')", "no column missing")
                .put("c bigint WITH (generated_as = 'x +')", "Cannot generate the column c")
                .put("c date WITH (generated_as = 'date_add(current_date, 1)')", "current time")
                .put("c bigint WITH (generated_as = 'x + unix_timestamp()')", "current time")
                .put("c bigint WITH (generated_as = 'abs(try_add(x, 1))')", "cannot use try_add, which Spark refuses")
                .put("c boolean WITH (generated_as = 'exists(array(x), y -> y > 0)')", "cannot use exists")
                .put("m map(varchar, bigint), c bigint WITH (generated_as = 'm.k')", "subscript of a map")
                .put("m map(bigint, bigint), c bigint WITH (generated_as = 'm[x]')", "subscript of a map")
                .put("d date, c date WITH (generated_as = 'd + INTERVAL 1 DAY')", "an interval")
                .put("d date, c integer WITH (generated_as = 'CAST(d - d AS int)')", "difference of two times")
                .put("c bigint WITH (generated_as = 'x / 2')", "write a CAST")
                .put("c double WITH (generated_as = 'CAST(x AS int)')", "write a CAST")
                .buildOrThrow();
        reasons.forEach((column, reason) -> assertThatThrownBy(
                        () -> LAKE.run("CREATE TABLE never (x bigint, %s)".formatted(column)))
                .hasMessageContaining(reason));
        LAKE.assertFails(
                "CREATE TABLE never (x bigint, c bigint WITH (identity = 'always')) WITH (partitioned_by = ARRAY['c'])",
                INVALID_COLUMN_PROPERTY,
                "cannot partition");
        LAKE.assertEmpty("SHOW TABLES LIKE 'never'");
    }
}
