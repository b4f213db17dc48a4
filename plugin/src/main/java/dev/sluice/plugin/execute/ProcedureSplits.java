package dev.sluice.plugin.execute;

import com.google.common.collect.ForwardingList;
import dev.sluice.plugin.monitor.ForwardingSplitSource;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A procedure's splits in one attempt of a query. Trino fails unless it takes their state exactly once in a query, so
 * the procedure's last step gets that of the first attempt that handed out all of its splits.
 */
public final class ProcedureSplits extends ForwardingSplitSource {
    /** As many as Trino asks for at once. */
    private static final int SPLITS_AHEAD = 1000;

    private final AtomicReference<Object> state;
    private final AtomicBoolean stateTaken;

    private ProcedureSplits(ConnectorSplitSource splits, AtomicReference<Object> state, AtomicBoolean stateTaken) {
        super(splits);
        this.state = state;
        this.stateTaken = stateTaken;
    }

    /**
     * @param stateTaken shared by the attempts
     * @param producer returns the state
     */
    public static ProcedureSplits start(
            Executor executor, AtomicBoolean stateTaken, Function<Consumer<ConnectorSplit>, Object> producer) {
        AtomicReference<Object> state = new AtomicReference<>();
        return new ProcedureSplits(
                new ProducedSplits(executor, SPLITS_AHEAD, output -> state.set(producer.apply(output))),
                state,
                stateTaken);
    }

    /** An attempt may end between asking for the list and taking it, so only reading it counts. */
    @Override
    public Optional<List<Object>> getTableExecuteSplitsInfo() {
        return Optional.ofNullable(state.get()).filter(_ -> !stateTaken.get()).map(value -> new ForwardingList<>() {
            @Override
            protected List<Object> delegate() {
                stateTaken.set(true);
                return List.of(value);
            }
        });
    }
}
