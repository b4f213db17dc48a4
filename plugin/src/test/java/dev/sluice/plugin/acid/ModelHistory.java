package dev.sluice.plugin.acid;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import dev.sluice.plugin.acid.ModelStatements.Step;
import dev.sluice.plugin.acid.ModelTable.Row;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.testing.MaterializedRow;
import io.trino.testing.assertions.TrinoExceptionAssert;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Runs statements, alone or racing, and keeps what each version of the table {@code t} should hold. */
final class ModelHistory {
    private final Log log;
    private final List<ModelTable> versions = new ArrayList<>();
    /** For each version but the latest, a time before which it was still the latest. */
    private final List<Instant> latestUntil = new ArrayList<>();

    private final List<String> trace = new ArrayList<>();
    private int firstRetained;
    private int feedCheckedTo;

    ModelHistory(Log log, ModelTable first) {
        this.log = log;
        versions.add(first);
    }

    ModelTable latest() {
        return versions.getLast();
    }

    ModelTable at(int version) {
        return versions.get(version);
    }

    /** The versions that no vacuum was entitled to break, oldest first. */
    List<Integer> retained() {
        return IntStream.range(firstRetained, versions.size()).boxed().toList();
    }

    String trace() {
        return String.join("\n", trace);
    }

    void run(Lake lake, Step step) {
        ModelTable expected = step.effect().apply(latest());
        if (!expected.shape().equals(latest().shape())) {
            assertFeed(lake);
        }
        Instant start = Instant.now();
        trace.add(step.sql());
        lake.with("commit_comment", "0").run(step.sql());
        replay(start, List.of(new Step(step.sql(), _ -> expected)));
        assertThat(latest().rows())
                .as("nothing was committed by the last of%n%s", trace())
                .containsExactlyInAnyOrderElementsOf(expected.rows());
        expected.assertIn(lake, "t", trace());
    }

    /** Runs each step in a cluster of its own. The log says in which order they took effect. Returns which succeeded. */
    List<Boolean> race(List<Lake> clusters, List<Step> steps, Set<ErrorCodeSupplier> mayFailWith) {
        Instant start = Instant.now();
        List<CompletableFuture<Boolean>> runs = new ArrayList<>();
        for (int index = 0; index < steps.size(); index++) {
            Lake cluster = clusters.get(index).with("commit_comment", Integer.toString(index));
            String sql = steps.get(index).sql();
            trace.add("racing: " + sql);
            runs.add(CompletableFuture.supplyAsync(
                    () -> attempt(cluster, sql, mayFailWith),
                    task -> Thread.ofPlatform().start(task)));
        }
        List<Boolean> succeeded = runs.stream().map(CompletableFuture::join).toList();
        trace.add("succeeded: " + succeeded);
        assertThat(succeeded).as(trace()).contains(true);
        replay(
                start,
                Streams.zip(
                                steps.stream(),
                                succeeded.stream(),
                                (step, done) -> done ? step : Step.keepingRows(step.sql()))
                        .toList());
        latest().assertIn(clusters.getFirst(), "t", trace());
        return succeeded;
    }

    private static boolean attempt(Lake cluster, String sql, Set<ErrorCodeSupplier> mayFailWith) {
        try {
            cluster.run(sql);
            return true;
        } catch (RuntimeException e) {
            TrinoExceptionAssert.assertThatTrinoException(e)
                    .hasErrorCode(mayFailWith.toArray(ErrorCodeSupplier[]::new));
            return false;
        }
    }

    private void replay(Instant start, List<Step> steps) {
        for (int version = versions.size(); Files.exists(log.commit(version)); version++) {
            ObjectNode info = log.action(version, "commitInfo");
            ModelTable next = steps.get(
                            Integer.parseInt(info.get("userMetadata").asText()))
                    .effect()
                    .apply(latest());
            trace.add(
                    "  version %s: %s".formatted(version, info.get("operation").asText()));
            if (!next.shape().equals(latest().shape())) {
                feedCheckedTo = version;
            }
            versions.add(next);
            latestUntil.add(start);
        }
    }

    /** A retention that ends about where a version was superseded. */
    Duration retentionFor(int version) {
        return version < latestUntil.size() ? Duration.between(latestUntil.get(version), Instant.now()) : Duration.ZERO;
    }

    /** Gives up the versions that a vacuum which has just ended may have taken to be outside its retention. */
    void vacuumed(Duration retention) {
        Instant cutoff = Instant.now().minus(retention).plusMillis(2);
        while (firstRetained < latestUntil.size()
                && latestUntil.get(firstRetained).isBefore(cutoff)) {
            firstRetained++;
        }
        feedCheckedTo = Math.max(feedCheckedTo, firstRetained);
    }

    void assertRetainedVersions(Lake lake) {
        retained()
                .forEach(version -> at(version)
                        .assertIn(
                                lake,
                                "t FOR VERSION AS OF " + version,
                                "version %s after%n%s".formatted(version, trace())));
    }

    /** The change feed must rebuild each version since the last check. It cannot cross a change of the columns. */
    void assertFeed(Lake lake) {
        if (feedCheckedTo == versions.size() - 1) {
            return;
        }
        Multiset<Row> rebuilt = HashMultiset.create(at(feedCheckedTo).rows());
        List<MaterializedRow> feed = lake.run(
                        "SELECT _commit_version, _change_type IN ('insert', 'update_postimage') added, %s FROM TABLE(system.table_changes('s', 't', %s)) ORDER BY added"
                                .formatted(String.join(", ", latest().shape().columns()), feedCheckedTo))
                .getMaterializedRows();
        while (feedCheckedTo < versions.size() - 1) {
            long version = ++feedCheckedTo;
            for (MaterializedRow change :
                    Iterables.filter(feed, change -> change.getField(0).equals(version))) {
                Row row = Row.of(change.getFields().subList(2, change.getFieldCount()));
                assertThat((boolean) change.getField(1) ? rebuilt.add(row) : rebuilt.remove(row))
                        .as("%s after%n%s", change, trace())
                        .isTrue();
            }
            assertThat(rebuilt)
                    .as("the feed up to version %s after%n%s", version, trace())
                    .containsExactlyInAnyOrderElementsOf(at(feedCheckedTo).rows());
        }
    }
}
