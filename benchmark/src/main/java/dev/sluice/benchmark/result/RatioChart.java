package dev.sluice.benchmark.result;

import com.google.common.xml.XmlEscapers;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * An SVG of every ratio that has a target, as a bar from 1x on a logarithmic scale. It brings its own background, so it
 * reads the same on light and dark pages, and it says "missed" in words as well as in colour.
 */
public final class RatioChart {
    private static final int WIDTH = 920;
    private static final int PLOT_LEFT = 410;
    private static final int PLOT_WIDTH = 330;
    private static final int TOP = 64;
    private static final int ROW_HEIGHT = 22;
    private static final int MARGIN = 16;
    private static final String MET = "#0969da";
    private static final String MISSED = "#bc4c00";
    private static final double[] TICKS = {0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1_000, 10_000};

    private final StringBuilder svg = new StringBuilder();
    private final List<Bar> bars;
    private final double lowest;
    private final double highest;

    private RatioChart(List<Bar> bars) {
        this.bars = bars;
        double[] values = bars.stream()
                .flatMapToDouble(bar ->
                        DoubleStream.of(bar.figure().ratio(), bar.figure().targetRatio()))
                .toArray();
        lowest = DoubleStream.of(values).reduce(1, Math::min) / 1.25;
        highest = DoubleStream.of(values).reduce(3, Math::max) * 1.25;
    }

    public static String draw(List<WorkloadResult> results) {
        List<String> notes = results.stream()
                .filter(result ->
                        !result.caveats().isEmpty() && bars(result).findAny().isPresent())
                .map(result -> result.workload() + result.caveats().replace("`", ""))
                .toList();
        return new RatioChart(results.stream().flatMap(RatioChart::bars).toList()).render(notes);
    }

    private static Stream<Bar> bars(WorkloadResult result) {
        return result.figures().stream()
                .filter(figure -> figure.ratio() > 0 && figure.targetRatio() > 0)
                .map(figure -> new Bar(result.workload() + ": " + figure.work(), figure));
    }

    private String render(List<String> notes) {
        int bottom = TOP + bars.size() * ROW_HEIGHT;
        int height = bottom + notes.size() * ROW_HEIGHT + MARGIN;
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' role='img' font-family='sans-serif' font-size='12' fill='#1f2328'>",
                WIDTH, height);
        add("<title>How many times faster Sluice is than the built-in connector</title>");
        add("<rect width='%d' height='%d' rx='8' fill='#f6f8fa'/>", WIDTH, height);
        add(
                "<text x='%d' y='26' font-size='14' font-weight='bold'>%s</text>",
                MARGIN,
                "Times faster than the built-in connector, on a logarithmic scale. The black mark is the target.");
        for (double tick : TICKS) {
            if (tick >= lowest && tick <= highest) {
                add("<path d='M%.1f %dV%d' stroke='%s'/>", x(tick), TOP - 4, bottom, tick == 1 ? "#59636e" : "#d1d9e0");
                add(
                        "<text x='%.1f' y='%d' text-anchor='middle'>%sx</text>",
                        x(tick),
                        TOP - 10,
                        BigDecimal.valueOf(tick).stripTrailingZeros().toPlainString());
            }
        }
        for (int row = 0; row < bars.size(); row++) {
            drawBar(bars.get(row), TOP + row * ROW_HEIGHT);
        }
        for (int note = 0; note < notes.size(); note++) {
            add(
                    "<text x='%d' y='%d' fill='#59636e'>%s</text>",
                    MARGIN,
                    bottom + (note + 1) * ROW_HEIGHT,
                    XmlEscapers.xmlContentEscaper().escape(notes.get(note)));
        }
        add("</svg>");
        return svg.toString();
    }

    private void drawBar(Bar bar, int top) {
        Figure figure = bar.figure();
        String colour = figure.met() ? MET : MISSED;
        double end = x(figure.ratio());
        add(
                "<text x='%d' y='%d' text-anchor='end'>%s</text>",
                PLOT_LEFT - 8, top + 15, XmlEscapers.xmlContentEscaper().escape(bar.label()));
        add(
                "<rect class='ratio' x='%.1f' y='%d' width='%.1f' height='12' fill='%s'/>",
                Math.min(end, x(1)), top + 5, Math.abs(end - x(1)), colour);
        add("<rect class='target' x='%.1f' y='%d' width='2' height='18'/>", x(figure.targetRatio()) - 1, top + 2);
        add(
                "<text x='%d' y='%d' fill='%s'>%s, %s %s</text>",
                PLOT_LEFT + PLOT_WIDTH + 8,
                top + 15,
                colour,
                figure.describeRatio(),
                figure.met() ? "target" : "missed",
                figure.target());
    }

    private double x(double ratio) {
        return PLOT_LEFT + PLOT_WIDTH * Math.log(ratio / lowest) / Math.log(highest / lowest);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation's library is not a dependency.
    private void add(String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }

    private record Bar(String label, Figure figure) {}
}
