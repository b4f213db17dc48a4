package dev.sluice.log.transaction;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.bounds.StatisticsDecoder;
import java.util.List;
import java.util.Map;

/** An operation as the history describes it. */
public record Operation(OperationKind kind, Map<String, String> parameters, Map<String, Long> metrics) {
    public Operation(OperationKind kind) {
        this(kind, Map.of(), Map.of());
    }

    /** A plain insert. */
    public static Operation append() {
        return new Operation(OperationKind.WRITE).withParameter("mode", "Append");
    }

    public Operation withParameter(String key, String value) {
        return new Operation(kind, with(parameters, key, value), metrics);
    }

    public Operation withMetric(String key, long value) {
        return new Operation(kind, parameters, with(metrics, key, value));
    }

    /** Counts the files among these actions, and their rows and bytes. */
    public Operation withOutputMetrics(List<? extends Action> written) {
        List<AddFile> files = ImmutableList.copyOf(Iterables.filter(written, AddFile.class));
        long rows = files.stream()
                .mapToLong(file -> StatisticsDecoder.rowCount(file.stats().orElseThrow()))
                .sum();
        return withMetric("numFiles", files.size())
                .withMetric("numOutputRows", rows)
                .withMetric(
                        "numOutputBytes",
                        files.stream().mapToLong(AddFile::size).sum());
    }

    private static <V> Map<String, V> with(Map<String, V> entries, String key, V value) {
        return ImmutableMap.<String, V>builder().putAll(entries).put(key, value).buildKeepingLast();
    }
}
