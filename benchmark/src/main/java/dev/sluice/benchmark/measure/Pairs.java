package dev.sluice.benchmark.measure;

import com.google.common.math.Stats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Runs of the same work by two builds, one straight after the other, so that the machine's changing speed cancels out. */
record Pairs(List<Run> ours, List<Run> theirs) {
    /** This build may take 5% longer. */
    static final double TARGET = 1 / 1.05;

    private static final int FEWEST = 6;
    private static final double STANDARD_ERRORS = 2;

    Pairs() {
        this(new ArrayList<>(), new ArrayList<>());
    }

    /** Side 0 is this build. */
    void add(int side, Run run) {
        (side == 0 ? ours : theirs).add(run);
    }

    /** The pairs at one place in a cycle of this length. */
    Pairs every(int cycle, int place) {
        Pairs chosen = new Pairs();
        for (int pair = place; pair < ours.size(); pair += cycle) {
            chosen.ours.add(ours.get(pair));
            chosen.theirs.add(theirs.get(pair));
        }
        return chosen;
    }

    void report(Report report, String work) {
        report.ratio(
                "%s (%s)".formatted(work, describe()),
                new Series(ours).describe(),
                new Series(theirs).describe(),
                ratio(),
                TARGET);
    }

    /** How many times faster this build is: the geometric mean over the pairs. */
    double ratio() {
        return Math.exp(logRatios().mean());
    }

    /** Whether the ratio lies on one side of the target by more than its error. */
    boolean isSettled() {
        return ours.size() >= FEWEST && Math.abs(Math.log(ratio() / TARGET)) > error();
    }

    String describe() {
        return String.format(Locale.ROOT, "%d pairs, ±%.0f%%", ours.size(), 100 * error());
    }

    private double error() {
        return STANDARD_ERRORS * logRatios().sampleStandardDeviation() / Math.sqrt(ours.size());
    }

    private Stats logRatios() {
        return Stats.of(IntStream.range(0, ours.size())
                .mapToDouble(pair ->
                        Math.log(theirs.get(pair).seconds() / ours.get(pair).seconds())));
    }
}
