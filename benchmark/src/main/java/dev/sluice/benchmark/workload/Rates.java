package dev.sluice.benchmark.workload;

import com.google.common.math.Quantiles;
import dev.sluice.benchmark.measure.Report;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Figures of which more is better, from several rounds of each engine. */
final class Rates {
    private Rates() {}

    static void report(Report report, String work, List<Double> sluice, List<Double> peer, double target) {
        report.ratio(
                work,
                describe(sluice),
                describe(peer),
                Quantiles.median().compute(sluice) / Quantiles.median().compute(peer),
                target);
    }

    private static String describe(List<Double> rates) {
        return String.format(
                Locale.ROOT,
                "%.1f (%.1f-%.1f)",
                Quantiles.median().compute(rates),
                Collections.min(rates),
                Collections.max(rates));
    }
}
