package dev.sluice.plugin.read.rewrite;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;

import com.google.common.util.concurrent.Futures;
import dev.sluice.plugin.monitor.ForwardingSplitSource;
import dev.sluice.plugin.read.split.CombinedSplit;
import dev.sluice.plugin.read.split.SluiceSplit;
import dev.sluice.plugin.read.split.SluiceSplitManager;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.concurrent.MoreFutures;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilterSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The splits of a {@link ViewAnswer}: those of the view's storage, and for a roll-up all of them as one. */
public record ViewSplits(SluiceSplitManager scans) {
    public ConnectorSplitSource splits(ConnectorSession session, SluiceTransaction transaction, ViewAnswer answer) {
        ConnectorSplitSource files =
                scans.splits(session, transaction, answer.stored().table(), Set.of(), Constraint.alwaysTrue());
        return answer.rollsUp() ? new Gathering(files) : files;
    }

    private static final class Gathering extends ForwardingSplitSource {
        private static final int BATCH_SIZE = 1_000;

        private final List<SluiceSplit> files = new ArrayList<>();

        Gathering(ConnectorSplitSource source) {
            super(source);
        }

        @Override
        public CompletableFuture<List<ConnectorSplit>> getNextBatch(int maxSize, DynamicFilterSnapshot filter) {
            return MoreFutures.toCompletableFuture(Futures.transform(
                    MoreFutures.toListenableFuture(super.getNextBatch(BATCH_SIZE, filter)),
                    this::gather,
                    directExecutor()));
        }

        private List<ConnectorSplit> gather(List<ConnectorSplit> batch) {
            for (ConnectorSplit split : batch) {
                files.addAll(split instanceof CombinedSplit combined ? combined.files() : List.of((SluiceSplit) split));
            }
            return isFinished() ? List.of(new RollUpSplit(List.copyOf(files))) : List.of();
        }
    }
}
