package dev.sluice.plugin.read.answers;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import com.google.inject.Inject;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.read.split.SplitCutters;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitSource;
import java.time.Duration;
import java.util.Optional;

/** Keeps each plan for a moment: Trino offers one aggregation several times, and then asks for its splits. */
public final class AnswerPlans {
    private static final long MAX_BYTES = 64L << 20;
    private static final int ENTRY_BYTES = 4096;

    private final SplitCutters cutters;

    private final Cache<Key, Optional<Answer>> plans = Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofMinutes(1))
            .maximumWeight(MAX_BYTES)
            .<Key, Optional<Answer>>weigher((_, plan) -> Ints.saturatedCast(
                    ENTRY_BYTES + plan.map(Answer::retainedBytes).orElse(0L)))
            .build();

    private record Key(String queryId, SluiceTable table) {}

    @Inject
    AnswerPlans(SplitCutters cutters) {
        this.cutters = cutters;
    }

    Optional<Answer> of(ConnectorSession session, Snapshot snapshot, SluiceTable table) {
        Key key = new Key(session.getQueryId(), table);
        Optional<Answer> plan = plans.getIfPresent(key);
        if (plan == null) {
            plan = TableErrors.naming(
                    table.name(), () -> AnswerPlanner.plan(snapshot, table, cutters.cutter(session, snapshot, table)));
            plans.put(key, plan);
        }
        return plan;
    }

    /** For a table whose aggregation was accepted. Groups whose rows were all deleted count too. */
    public long rows(ConnectorSession session, Snapshot snapshot, SluiceTable table) {
        return of(session, snapshot, table).orElseThrow().rows();
    }

    /** For a table whose aggregation was accepted. */
    public ConnectorSplitSource splits(ConnectorSession session, Snapshot snapshot, SluiceTable table) {
        return of(session, snapshot, table).orElseThrow().toSplitSource();
    }
}
