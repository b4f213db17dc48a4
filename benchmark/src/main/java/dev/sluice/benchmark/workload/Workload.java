package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Report;
import java.io.IOException;
import java.sql.SQLException;

/** Generates its tables, starts the engines and reports what it measures. Each is listed in {@code BenchmarkMain}. */
public interface Workload {
    String name();

    String description();

    void run(Options options, Report report) throws IOException, SQLException;

    /** Repeats the timed rows with two builds of Sluice, which both get the same work and settings. */
    default void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        report.figure("nothing is compared between builds", "");
    }
}
