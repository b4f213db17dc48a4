package dev.sluice.benchmark;

import static java.util.stream.Collectors.joining;

import com.google.common.io.Closer;
import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.WrongAnswerException;
import dev.sluice.benchmark.result.MarkdownTable;
import dev.sluice.benchmark.result.RatioChart;
import dev.sluice.benchmark.result.ResultFolder;
import dev.sluice.benchmark.result.WorkloadResult;
import dev.sluice.benchmark.workload.AnswersWorkload;
import dev.sluice.benchmark.workload.CloneWorkload;
import dev.sluice.benchmark.workload.ClusteringWorkload;
import dev.sluice.benchmark.workload.ColumnsWorkload;
import dev.sluice.benchmark.workload.CommitsWorkload;
import dev.sluice.benchmark.workload.FanOutWorkload;
import dev.sluice.benchmark.workload.GrowthWorkload;
import dev.sluice.benchmark.workload.HugeWorkload;
import dev.sluice.benchmark.workload.IndexWorkload;
import dev.sluice.benchmark.workload.JoinWorkload;
import dev.sluice.benchmark.workload.LoadWorkload;
import dev.sluice.benchmark.workload.MergeWorkload;
import dev.sluice.benchmark.workload.PartitionsWorkload;
import dev.sluice.benchmark.workload.ScanWorkload;
import dev.sluice.benchmark.workload.StructStatisticsWorkload;
import dev.sluice.benchmark.workload.TpcdsWorkload;
import dev.sluice.benchmark.workload.TpchWorkload;
import dev.sluice.benchmark.workload.TunedWideWorkload;
import dev.sluice.benchmark.workload.UnityWorkload;
import dev.sluice.benchmark.workload.UpdatesWorkload;
import dev.sluice.benchmark.workload.VariantsWorkload;
import dev.sluice.benchmark.workload.ViewsWorkload;
import dev.sluice.benchmark.workload.WideWorkload;
import dev.sluice.benchmark.workload.Workload;
import dev.sluice.benchmark.workload.WritesWorkload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** Arguments: the benchmark's folder, the unpacked peer, then the user's own. */
public final class BenchmarkMain {
    private static final List<Workload> DEFAULT_WORKLOADS = List.of(
            new WideWorkload(),
            new TunedWideWorkload(),
            new JoinWorkload(),
            new ScanWorkload(),
            new TpchWorkload(),
            new PartitionsWorkload(),
            new ColumnsWorkload(),
            new AnswersWorkload(),
            new IndexWorkload(),
            new ClusteringWorkload(),
            new VariantsWorkload(),
            new CloneWorkload(),
            new CommitsWorkload(),
            new UpdatesWorkload(),
            new MergeWorkload(),
            new WritesWorkload(),
            new FanOutWorkload(),
            new ViewsWorkload());
    private static final List<Workload> OPTIONAL_WORKLOADS = List.of(
            new HugeWorkload(),
            new StructStatisticsWorkload(),
            new GrowthWorkload(),
            new LoadWorkload(),
            new TpcdsWorkload(),
            new UnityWorkload());

    private interface Measurement {
        void take(Workload workload, Report report) throws IOException, SQLException;
    }

    private BenchmarkMain() {}

    public static void main(String[] arguments) throws IOException, SQLException {
        List<String> words = List.of(arguments).subList(2, arguments.length);
        if (words.contains("--help") || words.contains("-h")) {
            System.out.println(usage());
            return;
        }
        Options options;
        List<Workload> workloads;
        try {
            options = Options.parse(Path.of(arguments[0]), Path.of(arguments[1]), words);
            workloads = options.workloads().isEmpty()
                    ? DEFAULT_WORKLOADS
                    : options.workloads().stream().map(BenchmarkMain::workload).toList();
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + usage());
            System.exit(2);
            return;
        }
        if (!options.checkOnly()) {
            int status = options.summaryOnly() ? 0 : run(workloads, options);
            summarize(options.results());
            System.exit(status);
        }
    }

    /** Covers every workload's latest result, from whichever run. */
    private static void summarize(Path directory) throws IOException {
        List<WorkloadResult> results = new ResultFolder(directory)
                .load(allWorkloads().map(Workload::name).toList(), Report::progress);
        Files.createDirectories(directory);
        Files.writeString(directory.resolve("ratios.svg"), RatioChart.draw(results));
        Files.writeString(directory.resolve("figures.md"), MarkdownTable.render(results));
        Report.progress("ratios.svg and figures.md in %s cover %d workloads".formatted(directory, results.size()));
    }

    private static int run(List<Workload> workloads, Options options) throws IOException, SQLException {
        String machine = "%s %s, %d cores, JDK %s, a heap of %s for each engine"
                .formatted(
                        System.getProperty("os.name"),
                        System.getProperty("os.arch"),
                        Runtime.getRuntime().availableProcessors(),
                        Runtime.version(),
                        options.heap());
        ResultFolder results = new ResultFolder(options.results());
        StringBuilder table = new StringBuilder(Report.header());
        try (Closer servers = Closer.create()) {
            Measurement measurement = (workload, report) -> workload.run(options, report);
            if (options.against().isPresent()) {
                Builds builds = Builds.start(options, options.against().get());
                servers.register(builds::close);
                measurement = (workload, report) -> {
                    builds.begin(workload.name());
                    workload.compare(options, builds, report);
                };
            }
            for (Workload workload : workloads) {
                String heading = workload.name() + ": " + workload.description();
                Report.progress(heading);
                Report report = new Report(
                        new WorkloadResult(workload.name(), machine, options.given(), false, List.of()), results::save);
                try {
                    measurement.take(workload, report);
                    report.finish();
                } finally {
                    table.append('\n').append(heading).append('\n').append(report.render());
                }
            }
            return 0;
        } catch (WrongAnswerException e) {
            System.err.println(e.getMessage());
            return 1;
        } finally {
            System.out.printf("%n%s%n%s", machine, table);
        }
    }

    private static Workload workload(String name) {
        return allWorkloads()
                .filter(workload -> workload.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no workload named '" + name + "'"));
    }

    private static Stream<Workload> allWorkloads() {
        return Stream.concat(DEFAULT_WORKLOADS.stream(), OPTIONAL_WORKLOADS.stream());
    }

    private static String usage() {
        return allWorkloads()
                .map(workload -> "  %-17s%s%s%n"
                        .formatted(
                                workload.name(),
                                workload.description(),
                                OPTIONAL_WORKLOADS.contains(workload) ? " (only when named)" : ""))
                .collect(joining("", "\nWorkloads:\n", "Options:\n" + Options.HELP));
    }
}
