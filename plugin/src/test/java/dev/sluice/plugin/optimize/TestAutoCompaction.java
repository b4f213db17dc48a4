package dev.sluice.plugin.optimize;

import static dev.sluice.plugin.optimize.Subject.numbers;
import static dev.sluice.plugin.optimize.Subject.scattered;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import dev.sluice.plugin.testing.Lake;
import java.util.List;
import org.junit.jupiter.api.Test;

final class TestAutoCompaction {
    private static final ImmutableMap<String, String> THREE_FILES =
            ImmutableMap.of("delta.auto-compaction.min-files", "3");

    @Test
    void packsOnlyThePartitionsThatWereWrittenAndOnlySoMuch() {
        Subject t = Subject.create(
                Lake.create(ImmutableMap.<String, String>builder()
                        .putAll(THREE_FILES)
                        .put("delta.auto-compaction.max-size", "4kB")
                        .buildOrThrow()),
                "(n bigint, p varchar) WITH (partitioned_by = ARRAY['p'], sorted_by = ARRAY['n DESC'])");
        t.lake().run("INSERT INTO t VALUES (1, 'written'), (1, 'idle')");
        t.lake().run("INSERT INTO t VALUES (2, 'written'), (2, 'idle')");
        t.lake()
                .run("INSERT INTO t SELECT %s, 'written' FROM %s UNION ALL VALUES (3, 'idle')"
                        .formatted(scattered(1, 1 << 30), numbers(5000)));
        t.lake().run("ALTER TABLE t SET PROPERTIES auto_compact = true");

        t.lake().run("INSERT INTO t VALUES (3, 'written'), (1, 'new')");

        assertEventually(() -> assertThat(t.version()).isEqualTo(6));
        assertThat(t.log()
                        .action(6, "commitInfo")
                        .at("/operationParameters/auto")
                        .asText())
                .isEqualTo("true");
        assertThat(t.last("remove")).hasSize(3);
        assertThat(t.byFile("n")).hasSize(6).contains(List.of(3L, 2L, 1L));
    }
}
