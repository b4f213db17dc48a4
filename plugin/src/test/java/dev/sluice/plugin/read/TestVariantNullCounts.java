package dev.sluice.plugin.read;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestVariantNullCounts {
    /** Some writers count a variant that holds a null among the column's nulls. */
    @Test
    void theLogsCountIsNotAnAnswer() {
        Lake writer = Lake.create();
        writer.run("CREATE TABLE t AS SELECT * FROM (VALUES JSON 'null', JSON 'null', NULL) t(v)");
        new Log(writer.folder("t"))
                .edit(0, "add", add -> add.put("stats", "{\"numRecords\":3,\"nullCount\":{\"v\":3}}"));
        for (String type : List.of("json", "variant")) {
            writer.reopen(Map.of("delta.variant-type", type))
                    .assertRows(
                            "SELECT (SELECT count(v) FROM t), (SELECT count(*) FROM t WHERE v IS NOT NULL), (SELECT count(*) FROM t WHERE v IS NULL)",
                            "VALUES (BIGINT '2', BIGINT '2', BIGINT '1')");
        }
    }
}
