package dev.sluice.plugin.optimize;

import static io.trino.testing.assertions.Assert.assertEventually;
import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;
import dev.sluice.plugin.testing.Lake;
import java.nio.file.Path;
import static dev.sluice.plugin.optimize.Subject.numbers;
import static dev.sluice.plugin.optimize.Subject.scattered;
final class TestAutoCompaction {
    private static final ImmutableMap<String, String> THREE_FILES = ImmutableMap.of("delta.auto-compaction.min-files", "3");

    @Test
    void packsOnlyThePartitionsThatWereWrittenAndOnlySoMuch() {
        Subject t = Subject.create(
                Lake.create(ImmutableMap.<String, String>builder().putAll(THREE_FILES).put("delta.auto-compaction.max-size", "4kB").buildOrThrow()),
                "(n bigint, p varchar) WITH (partitioned_by = ARRAY['p'], sorted_by = ARRAY['n DESC'])");
        t.lake().run("INSERT INTO t VALUES (1, 'written'), (1, 'idle')");
        t.lake().run("INSERT INTO t VALUES (2, 'written'), (2, 'idle')");
        t.lake().run("INSERT INTO t SELECT %s, 'written' FROM %s UNION ALL VALUES (3, 'idle')".formatted(scattered(1, 1 << 30), numbers(5000)));
        t.lake().run("ALTER TABLE t SET PROPERTIES auto_compact = true");

        t.lake().run("INSERT INTO t VALUES (3, 'written'), (1, 'new')");

        assertEventually(() -> assertThat(t.version()).isEqualTo(6));
        assertThat(t.log().action(6, "commitInfo").at("/operationParameters/auto").asText()).isEqualTo("true");
        assertThat(t.last("remove")).hasSize(3);
        assertThat(t.byFile("n")).hasSize(6).contains(List.of(3L, 2L, 1L));
    }

    @Test
    void aFailureIsKeptAndTheNextWriteTriesAgain() {
        AtomicBoolean broken = new AtomicBoolean(true);
        Subject t = Subject.create("WITH (auto_compact = true) AS SELECT 1 AS n").beforeEachNewFile(THREE_FILES, () -> {
            // The catalog's own threads write only in the background.
            if (broken.get() && Thread.currentThread().getName().startsWith("sluice-")) {
                throw new UncheckedIOException(new IOException("The disk is full"));
            }
        });
        t.lake().run("INSERT INTO t VALUES 2");
        t.lake().run("INSERT INTO t VALUES 3");
        assertEventually(() -> assertThat(t.lake().run("SELECT * FROM system.table_health").getMaterializedRows().toString()).contains("The disk is full"));

        broken.set(false);
        t.lake().run("INSERT INTO t VALUES 4");

        assertEventually(() -> assertThat(t.lake().run("SELECT * FROM system.table_health").getMaterializedRows().toString()).doesNotContain("The disk is full"));
        assertThat(t.byFile("n")).containsExactly(List.of(1L, 2L, 3L, 4L));
    }
}
