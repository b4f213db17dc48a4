package dev.sluice.benchmark.result;

import java.util.Locale;

/**
 * One row of the results. A text is empty and a ratio is 0 where the row has none. A ratio says how many times faster
 * Sluice is.
 */
public record Figure(
        String work, String sluice, String peer, double ratio, double targetRatio, String target, boolean met) {
    public static Figure ofRatio(String work, String sluice, String peer, double ratio, double targetRatio) {
        String target = targetRatio == 0
                ? ""
                : String.format(Locale.ROOT, "%.2f", targetRatio).replaceAll("\\.?0+$", "") + "x";
        return new Figure(work, sluice, peer, ratio, targetRatio, target, ratio >= targetRatio);
    }

    public String describeRatio() {
        return ratio == 0 ? "" : String.format(Locale.ROOT, "%.2fx", ratio);
    }

    public String verdict() {
        return target.isEmpty() ? "" : target + (met ? ": met" : ": MISSED");
    }
}
