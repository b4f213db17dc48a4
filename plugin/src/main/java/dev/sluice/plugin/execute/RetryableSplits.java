package dev.sluice.plugin.execute;

import com.google.common.collect.ForwardingList;
import dev.sluice.plugin.monitor.ForwardingSplitSource;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.connector.ConnectorSplitSource;
import java.util.List;
import java.util.Optional;

/**
 * A procedure's splits in one attempt of a query. Trino fails unless it takes their state exactly once in a query, so
 * the procedure's last step gets that of the first attempt that handed out all of its splits.
 */
final class RetryableSplits extends ForwardingSplitSource {
    private final HandOver handOver;

    private static final class HandOver {
        private volatile boolean done;
    }

    RetryableSplits(ConnectorSplitSource source, SluiceTransaction transaction) {
        super(source);
        this.handOver = transaction.sharedByAttempts(HandOver.class, HandOver::new);
    }

    /** An attempt may end between asking for the list and taking it, so only reading it counts. */
    @Override
    public Optional<List<Object>> getTableExecuteSplitsInfo() {
        if (handOver.done) {
            return Optional.empty();
        }
        return super.getTableExecuteSplitsInfo().map(state -> new ForwardingList<>() {
            @Override
            protected List<Object> delegate() {
                handOver.done = true;
                return state;
            }
        });
    }
}
