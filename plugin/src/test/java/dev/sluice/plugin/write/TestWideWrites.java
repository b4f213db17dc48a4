package dev.sluice.plugin.write;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A hundred open files of so many columns would take more than Trino allows a query. */
@Tag("slow")
final class TestWideWrites {
    private static final int COLUMNS = 700;

    @Test
    void aWriteMakesOneFileForEachPartition() {
        Lake lake = Lake.create();
        String rows = "SELECT x AS p, %s FROM UNNEST(sequence(0, 99)) AS s (x)"
                .formatted(IntStream.range(0, COLUMNS)
                        .mapToObj(column -> "x AS c" + column)
                        .collect(joining(", ")));
        lake.run("CREATE TABLE t WITH (partitioned_by = ARRAY['p']) AS " + rows);
        assertThat(lake.count("SELECT count(DISTINCT \"$path\") FROM t")).isEqualTo(100);
        assertThat(lake.count("SELECT sum(c699) FROM t WHERE c0 = p")).isEqualTo(4950);
    }
}
