package dev.sluice.benchmark.measure;

import com.google.common.math.Quantiles;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/** One client's timed runs of the same work. */
public record Series(List<Run> runs) {
    public static final int EARLY_ROUNDS = 7;

    private static final int RUNS_BEFORE_EARLY = 2;

    /** Runs 3 to 7 of each: what a user sees on the first day, before the JVM has compiled the work. */
    public static List<Series> early(List<Series> firstRuns) {
        return firstRuns.stream()
                .map(series -> new Series(series.runs.subList(RUNS_BEFORE_EARLY, EARLY_ROUNDS)))
                .toList();
    }

    public double medianSeconds() {
        return Quantiles.median().compute(runs.stream().map(Run::seconds).toList());
    }

    public double medianRowsRead() {
        return Quantiles.median().compute(runs.stream().map(Run::rowsRead).toList());
    }

    /** The median, then the fastest and slowest run. */
    public String describe() {
        DoubleSummaryStatistics seconds =
                runs.stream().mapToDouble(Run::seconds).summaryStatistics();
        if (runs.size() == 1) {
            return String.format(Locale.ROOT, "%.3f (one run)", medianSeconds());
        }
        return String.format(Locale.ROOT, "%.3f (%.3f-%.3f)", medianSeconds(), seconds.getMin(), seconds.getMax());
    }
}
