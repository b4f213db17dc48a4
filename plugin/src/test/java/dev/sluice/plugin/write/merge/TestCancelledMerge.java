package dev.sluice.plugin.write.merge;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.plugin.testing.Lake;
import io.trino.execution.QueryManager;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;

final class TestCancelledMerge {
    /** Trino does not abort a merge sink, so the coordinator finds its files by their names. */
    @Test
    void unfinishedWritersRemoveTheirFiles() {
        Target t = Target.ofThreeFiles(false);
        Set<Path> before = t.files();
        String source = "SELECT orderkey + 100 AS cancelled_key FROM tpch.sf10.orders";
        QueryManager queries = t.lake().trino().getCoordinator().getQueryManager();
        Lake cancelling = t.watching(
                "newOutputFile",
                _ -> queries.getQueries().stream()
                        .filter(query -> query.getQuery().contains(source))
                        .forEach(query -> queries.cancelQuery(query.getQueryId())));
        assertThatThrownBy(() -> cancelling.run(
                        "MERGE INTO t USING (%s) s ON t.id = cancelled_key WHEN NOT MATCHED THEN INSERT VALUES (cancelled_key, 0)"
                                .formatted(source)))
                .hasMessageContaining("canceled");
        assertEventually(() -> assertThat(t.files()).isEqualTo(before));
        assertThat(t.version()).isEqualTo(3);
    }
}
