package dev.sluice.plugin.write.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import io.trino.filesystem.Location;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Statistics settle a delete only where they prove that every row of a file matches. */
final class TestWholeFileDeletes {
    @Test
    void boundsThatAreNotValuesDoNotTakeRowsAlong() {
        Lake lake = Lake.create();
        Target t = Target.create(lake, "d double, ts timestamp(6) with time zone, text varchar, s row(x int)", false);
        String prefix = "a".repeat(32);
        for (String filter : List.of(
                "d < 5",
                "ts <= TIMESTAMP '2024-01-01 01:02:03.456 UTC'",
                "text <= '%s'".formatted(prefix),
                "s.x = 1")) {
            t.change("""
                    INSERT INTO t VALUES (1, TIMESTAMP '2024-01-01 01:02:03.456 UTC', '%1$s', ROW(1)),
                        (nan(), TIMESTAMP '2024-01-01 01:02:03.456789 UTC', '%1$sb', NULL)""".formatted(prefix));
            assertThat(t.change("DELETE FROM t WHERE " + filter)).as(filter).isEqualTo(1);
            assertThat(t.change("DELETE FROM t")).as(filter).isEqualTo(1);
        }
    }

    @Test
    void aConditionThatIsNoRangeIsStillApplied() {
        Target t = Target.ofThreeFiles(false);
        assertThat(t.change("DELETE FROM t WHERE id < 10 AND id % 2 = 0")).isEqualTo(5);
        assertThat(t.change("DELETE FROM t WHERE id >= 20 AND random() < 0")).isZero();
        assertThat(t.change("DELETE FROM t WHERE id >= 20 AND any_match(ARRAY[id], x -> x = 21)"))
                .isEqualTo(1);
        assertThat(t.change("DELETE FROM t WHERE id >= 10 AND id IN (SELECT id + 10 FROM t WHERE id < 10)"))
                .isEqualTo(5);
        assertThat(t.lake()
                        .with("file_pruning_enabled", "false")
                        .run("DELETE FROM t WHERE id < 10")
                        .getUpdateCount())
                .hasValue(5);
        assertThat(t.lake().count("SELECT count(*) FROM t")).isEqualTo(14);
    }

    @Test
    void partitionsAreComparedAtThePrecisionShown() {
        Target t = Target.create(
                Lake.create(), "id int, ts timestamp(6) with time zone", false, "partitioned_by = ARRAY['ts']");
        t.change(
                "INSERT INTO t VALUES (1, TIMESTAMP '2024-01-01 00:00:00.000999 UTC'), (2, TIMESTAMP '2024-01-01 00:00:00.001 UTC')");
        t.lake()
                .reopen(Map.of("delta.timestamp-precision", "3"))
                .run("DELETE FROM t WHERE ts = TIMESTAMP '2024-01-01 00:00:00.000 UTC'");
        t.lake().assertRows("SELECT id FROM t", "VALUES 2");
    }

    @Test
    void aCastOfATimestampWithoutZoneOpensNoFile() {
        Target t = Target.create(Lake.create(), "id int, ts timestamp(6)", false, "partitioned_by = ARRAY['ts']");
        t.change(
                "INSERT INTO t VALUES (1, TIMESTAMP '2024-01-01 23:59:59.999999'), (2, TIMESTAMP '2024-01-02 00:00:00')");
        List<Location> opened = new CopyOnWriteArrayList<>();
        t.watching("newInputFile", opened::add).run("DELETE FROM t WHERE CAST(ts AS date) = DATE '2024-01-01'");
        assertThat(opened).isEmpty();
        t.lake().assertRows("SELECT id FROM t", "VALUES 2");
    }
}
