package dev.sluice.benchmark.measure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.benchmark.result.WorkloadResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

final class TestReport {
    @Test
    void comparesMediansWithTheTarget() {
        List<WorkloadResult> kept = new ArrayList<>();
        Report report = new Report(new WorkloadResult("join", "a machine", "", false, List.of()), kept::add);
        report.comparison("fast enough", series(0.3, 0.1, 0.2), series(1, 9, 0.5), 4.5);
        report.comparison("too slow", series(2), series(5), 3);

        assertThat(report.render())
                .containsIgnoringWhitespaces("fast enough 0.200 (0.100-0.300) 1.000 (0.500-9.000) 5.00x 4.5x: met")
                .containsIgnoringWhitespaces("too slow 2.000 (one run) 5.000 (one run) 2.50x 3x: MISSED");

        report.finish();
        assertThat(kept).extracting(result -> result.figures().size()).containsExactly(1, 2, 2);
        assertThat(kept).extracting(WorkloadResult::finished).containsExactly(false, false, true);
    }

    private static Series series(double... seconds) {
        return new Series(Arrays.stream(seconds)
                .mapToObj(time -> new Run("engine", List.of(), time, 0))
                .toList());
    }
}
