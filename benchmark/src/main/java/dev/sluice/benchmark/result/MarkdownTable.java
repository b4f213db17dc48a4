package dev.sluice.benchmark.result;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** All figures as one table for the manual, under a list of the machines and options that they were measured with. */
public final class MarkdownTable {
    private MarkdownTable() {}

    public static String render(List<WorkloadResult> results) {
        StringBuilder text = new StringBuilder();
        results.stream()
                .collect(groupingBy(
                        result -> result.machine() + result.caveats(),
                        LinkedHashMap::new,
                        mapping(result -> "`" + result.workload() + "`", joining(", "))))
                .forEach((conditions, workloads) -> text.append("- " + workloads + ": " + conditions + ".\n"));
        text.append("\n| Work | Sluice | Peer | Ratio | Target |\n|---|---|---|---|---|\n");
        for (WorkloadResult result : results) {
            for (Figure figure : result.figures()) {
                text.append(Stream.of(
                                result.workload() + ": " + figure.work(),
                                figure.sluice(),
                                figure.peer(),
                                figure.describeRatio(),
                                figure.verdict())
                        .map(cell -> cell.replace("|", "\\|"))
                        .collect(joining(" | ", "| ", " |\n")));
            }
        }
        return text.toString();
    }
}
