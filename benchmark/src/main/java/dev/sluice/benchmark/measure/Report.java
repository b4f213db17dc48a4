package dev.sluice.benchmark.measure;

import static java.util.stream.Collectors.joining;

import dev.sluice.benchmark.result.Figure;
import dev.sluice.benchmark.result.WorkloadResult;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * The table of results. Progress goes to the error stream, so that the table can be redirected alone. Each row is shown
 * and kept as soon as it is measured, so a run that is cut off loses nothing.
 */
public final class Report {
    private static final long START = System.nanoTime();
    private static final String ROW = "  %-44s %-24s %-27s %8s  %s";

    private final Consumer<WorkloadResult> keeper;
    private WorkloadResult result;

    /** The keeper gets the workload's whole result again after each row. */
    public Report(WorkloadResult empty, Consumer<WorkloadResult> keeper) {
        this.result = empty;
        this.keeper = keeper;
    }

    public static void progress(String message) {
        System.err.printf(
                "[%4d s] %s%n", Duration.ofNanos(System.nanoTime() - START).toSeconds(), message);
    }

    public static String header() {
        return "Times are seconds: the median (fastest-slowest).\n\n"
                + ROW.formatted("Work", "Sluice", "Peer", "Ratio", "Target") + "\n";
    }

    public void comparison(String work, Series sluice, Series peer) {
        comparison(work, sluice, peer, 0);
    }

    /** The target is how many times faster than the peer Sluice should be. */
    public void comparison(String work, Series sluice, Series peer, double target) {
        ratio(work, sluice.describe(), peer.describe(), peer.medianSeconds() / sluice.medianSeconds(), target);
    }

    /** Two rows, from Sluice's series and the peer's, which are the first two of each list. */
    public void earlyAndSteady(
            String work, List<Series> early, double earlyTarget, List<Series> steady, double target) {
        comparison(work + ", early", early.get(0), early.get(1), earlyTarget);
        comparison(work, steady.get(0), steady.get(1), target);
    }

    /** Sluice beside itself: the work may take so many times as long as another. */
    public void within(String work, Series times, double factor, String otherWork, Series other) {
        double measured = times.medianSeconds() / other.medianSeconds();
        figure(
                work,
                String.format(Locale.ROOT, "%s, %.2fx", times.describe(), measured),
                "",
                "at most %sx %s"
                        .formatted(
                                BigDecimal.valueOf(factor).stripTrailingZeros().toPlainString(), otherWork),
                measured <= factor);
    }

    /** A comparison of something else than two medians. A target of 0 is none. */
    public void ratio(String work, String sluice, String peer, double ratio, double target) {
        add(Figure.ofRatio(work, sluice, peer, ratio, target));
    }

    public void figure(String work, String sluice) {
        figure(work, sluice, "");
    }

    public void figure(String work, String sluice, String peer) {
        figure(work, sluice, peer, "", true);
    }

    public void figure(String work, String sluice, String peer, String target, boolean met) {
        add(new Figure(work, sluice, peer, 0, 0, target, met));
    }

    public void finish() {
        result = result.finish();
        keeper.accept(result);
    }

    public String render() {
        return result.figures().stream().map(figure -> row(figure) + "\n").collect(joining());
    }

    private void add(Figure figure) {
        progress("Result:" + row(figure));
        result = result.with(figure);
        keeper.accept(result);
    }

    private static String row(Figure figure) {
        return ROW.formatted(figure.work(), figure.sluice(), figure.peer(), figure.describeRatio(), figure.verdict())
                .stripTrailing();
    }
}
