package dev.sluice.plugin.write.merge;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestRowChangesUnderRules {
    @Test
    void newRowsMustMeetTheConstraints() {
        Target t = Target.ofThreeFiles(false);
        t.configure(Map.of("delta.constraints.small", "v < 10"), "checkConstraints");
        t.lake().assertFails("UPDATE t SET v = 10 WHERE id = 1", CONSTRAINT_VIOLATION, "small");
        t.lake()
                .assertFails(
                        "MERGE INTO t USING (VALUES 50) s (id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, 10)",
                        CONSTRAINT_VIOLATION,
                        "small");
        assertThat(t.change("UPDATE t SET v = 9 WHERE id = 1")).isEqualTo(1);
    }

    @Test
    void aRuleThatCannotBeEvaluatedStillAllowsDeletes() {
        Target t = Target.ofThreeFiles(false);
        t.configure(Map.of("delta.constraints.odd", "my_function(v)"), "checkConstraints");
        t.lake().assertFails("UPDATE t SET v = 1", SLUICE_UNSUPPORTED_FEATURE, "my_function");
        assertThat(t.change("DELETE FROM t WHERE id = 1")).isEqualTo(1);
    }

    @Test
    void computedColumnsAreFilledAndFollowUpdates() {
        Lake lake = Lake.create().withSystem("task_max_writer_count", "4");
        Target t = Target.create(lake, "id bigint, v bigint, twice bigint", true, "partitioned_by = ARRAY['twice']");
        t.defineColumns("""
                {"name":"id","type":"long","nullable":true,"metadata":{"delta.identity.start":1,"delta.identity.step":1,"delta.identity.allowExplicitInsert":false}},
                {"name":"v","type":"long","nullable":true,"metadata":{}},
                {"name":"twice","type":"long","nullable":true,"metadata":{"delta.generationExpression":"v % 2 * 2"}}""", "identityColumns", "generatedColumns");
        for (int last : List.of(3000, 6000)) {
            t.change(
                    "MERGE INTO t USING UNNEST(sequence(1, %s)) AS s (v) ON t.v = s.v WHEN MATCHED AND s.v = 2 THEN UPDATE SET v = 9001 WHEN NOT MATCHED THEN INSERT (v) VALUES (s.v)"
                            .formatted(last));
        }
        lake.assertRows(
                "SELECT count(DISTINCT id), max(id), count_if(twice = v % 2 * 2) FROM t",
                "VALUES (BIGINT '6000', BIGINT '6000', BIGINT '6000')");
        lake.assertFails("UPDATE t SET id = 0", NOT_SUPPORTED, "identity column id");
        assertThat(t.change("DELETE FROM t WHERE v = 9001")).isEqualTo(1);
    }
}
