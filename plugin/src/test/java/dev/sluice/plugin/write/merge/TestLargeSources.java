package dev.sluice.plugin.write.merge;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.metadata.QualifiedObjectName;
import io.trino.spi.security.ViewExpression;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sources with more rows than a dynamic filter takes. Their keys run from 140,000 to 179,999. */
final class TestLargeSources {
    private static final String MERGE = """
        MERGE INTO t USING s ON t.k = s.k
        WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED AND s.v = 150000 THEN INSERT VALUES (s.k, s.v)""";

    private final Lake lake = Lake.create().withSystem("enable_dynamic_filtering", "false");

    @Test
    void theTargetIsPrunedByTheBoundsOfTheSource() {
        assertPruned("n");
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "CAST(n AS decimal(30, 2))",
                "DATE '2000-01-01' + n * INTERVAL '1' DAY",
                "TIMESTAMP '1960-01-01 00:00:00.000999 UTC' + n * INTERVAL '1' SECOND",
                "CAST(n AS varchar) || rpad('', 40, 'é')"
            })
    void keysOfOtherTypesPruneToo(String key) {
        assertPruned(key);
    }

    private void assertPruned(String key) {
        create(key);
        assertThat(lake.metrics(MERGE)).containsEntry("filesPrunedByStatistics", 2L);
        lake.assertRows("SELECT CAST(v AS integer) FROM t", "VALUES 0, 140000, 150000, 179999, 0");
    }

    @Test
    void aPlanShowsNoBoundsOfRowsThatTheUserMayNotSee() {
        create("n");
        // The engine is shared, so the rule names a catalog and a user of this test's.
        lake.trino()
                .getAccessControl()
                .rowFilter(
                        new QualifiedObjectName(lake.catalog(), "s", "s"),
                        "restricted",
                        ViewExpression.builder().expression("v % 2 = 0").build());

        assertThat(lake.run("EXPLAIN " + MERGE).getOnlyValue()).asString().contains("179999");
        assertThat(lake.as("restricted").run("EXPLAIN " + MERGE).getOnlyValue())
                .asString()
                .doesNotContain("179999");
    }

    @Test
    void aFileOfTheSourceWithoutBoundsMayMatchAnything() {
        create("CAST(n AS decimal(30, 2))");
        lake.run("INSERT INTO s VALUES (110000, 110000), (NULL, 1)");
        new Log(lake.folder("s")).edit(1, "add", add -> add.put("stats", "{\"numRecords\":2}"));
        assertThat(lake.reopen(Map.of()).run(MERGE).getUpdateCount()).hasValue(4);
    }

    @Test
    void keysThatAreComputedOrNullStillMatch() {
        create("n");
        lake.run("INSERT INTO s VALUES (NULL, 7)");
        lake.run("INSERT INTO t VALUES (NULL, 0)");
        String update = "MERGE INTO t USING s ON %s WHEN MATCHED THEN UPDATE SET v = s.v";
        assertThat(lake.run(update.formatted("t.k = s.k - 50000")).getUpdateCount())
                .hasValue(1);
        assertThat(lake.run(update.formatted("t.k + 50000 = s.k")).getUpdateCount())
                .hasValue(1);
        assertThat(lake.run(update.formatted("coalesce(t.k, 0) = coalesce(s.k, 0)"))
                        .getUpdateCount())
                .hasValue(3);
    }

    @Test
    @Tag("slow")
    void aTableThatIsItsOwnSourceConflictsOverKeysBeyondItsBounds() {
        lake.run("""
                CREATE TABLE t (k, v, p) WITH (partitioned_by = ARRAY['p'])
                AS SELECT n, 0, 1 FROM TABLE(sequence(140000, 179999)) AS numbers (n)
                UNION ALL VALUES (150000, 0, 2), (250000, 0, 2)""");
        Lake loser = lake.begin();
        loser.run("MERGE INTO t USING t s ON t.k = s.k AND s.p = 1 AND t.p = 2 WHEN MATCHED THEN UPDATE SET v = 1");
        lake.run("INSERT INTO t SELECT max(k), max(v), 1 FROM t WHERE p = 2");

        loser.assertFails("COMMIT", TRANSACTION_CONFLICT, "added rows");
    }

    private void create(String key) {
        lake.run("CREATE TABLE s AS SELECT %s AS k, n AS v FROM TABLE(sequence(140000, 179999)) AS numbers (n)"
                .formatted(key));
        lake.run("CREATE TABLE t AS TABLE s WITH NO DATA");
        for (int n : List.of(110_000, 140_000, 179_999, 250_000)) {
            lake.run("INSERT INTO t SELECT %s, 0 FROM (VALUES BIGINT '%s') AS numbers (n)".formatted(key, n));
        }
    }
}
