package dev.sluice.benchmark.result;

import com.google.common.collect.ImmutableList;
import java.util.List;

/** What one run of a workload measured, on which machine and with which options. It is unfinished until its last row. */
public record WorkloadResult(String workload, String machine, String options, boolean finished, List<Figure> figures) {
    public WorkloadResult {
        figures = ImmutableList.copyOf(figures);
    }

    public WorkloadResult with(Figure figure) {
        return new WorkloadResult(
                workload,
                machine,
                options,
                finished,
                ImmutableList.<Figure>builder().addAll(figures).add(figure).build());
    }

    /** What sets the run apart from a whole one with no options. It is empty if nothing does. */
    public String caveats() {
        return (options.isEmpty() ? "" : ", with `" + options + "`")
                + (finished ? "" : ", in a run that did not finish");
    }

    public WorkloadResult finish() {
        return new WorkloadResult(workload, machine, options, true, figures);
    }
}
