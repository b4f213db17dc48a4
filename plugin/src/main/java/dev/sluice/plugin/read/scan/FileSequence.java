package dev.sluice.plugin.read.scan;

import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.metrics.Metrics;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** A page source over files that are open one at a time. It adds up what each of them reports. */
abstract class FileSequence implements ConnectorPageSource {
    private @Nullable ConnectorPageSource current;
    private long completedBytes;
    private long completedPositions;
    private long returnedPositions;
    private long readTimeNanos;
    private Metrics metrics = Metrics.EMPTY;
    private boolean finished;

    /** Empty after the last file. */
    protected abstract Optional<ConnectorPageSource> openNext();

    /** Ends when the next file is worth opening. */
    protected CompletableFuture<?> nextIsReady() {
        return NOT_BLOCKED;
    }

    /** What to return for a page of the open file; null for nothing. */
    protected abstract @Nullable SourcePage onPage(SourcePage page);

    /** What to return after the last file; null for nothing. */
    protected abstract @Nullable SourcePage onEnd();

    @Override
    public final @Nullable SourcePage getNextSourcePage() {
        // Not as soon as its last page is out, since that page is lazy.
        if (current != null && current.isFinished()) {
            closeCurrent();
        }
        if (current == null && !finished) {
            current = openNext().orElse(null);
            if (current == null) {
                finished = true;
                return onEnd();
            }
            if (!current.isBlocked().isDone()) {
                return null;
            }
        }
        SourcePage page = current == null ? null : current.getNextSourcePage();
        if (page == null) {
            return null;
        }
        returnedPositions += page.getPositionCount();
        return onPage(page);
    }

    private void closeCurrent() {
        ConnectorPageSource file = current;
        if (file == null) {
            return;
        }
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            completedBytes = getCompletedBytes();
            completedPositions = getCompletedPositions().orElseThrow();
            readTimeNanos = getReadTimeNanos();
            metrics = getMetrics();
            returnedPositions = 0;
            current = null;
        }
    }

    @Override
    public final CompletableFuture<?> isBlocked() {
        return current == null || current.isFinished() ? nextIsReady() : current.isBlocked();
    }

    @Override
    public final boolean isFinished() {
        return finished;
    }

    @Override
    public final long getCompletedBytes() {
        return completedBytes + (current == null ? 0 : current.getCompletedBytes());
    }

    @Override
    public final OptionalLong getCompletedPositions() {
        return OptionalLong.of(completedPositions
                + (current == null ? 0 : current.getCompletedPositions().orElse(returnedPositions)));
    }

    @Override
    public final long getReadTimeNanos() {
        return readTimeNanos + (current == null ? 0 : current.getReadTimeNanos());
    }

    @Override
    public final Metrics getMetrics() {
        if (current == null) {
            return metrics;
        }
        return metrics.getMetrics().isEmpty() ? current.getMetrics() : metrics.mergeWith(current.getMetrics());
    }

    protected final void count(String metric) {
        metrics = metrics.mergeWith(new Metrics(Map.of(metric, new LongCount(1))));
    }

    @Override
    public void close() throws IOException {
        finished = true;
        closeCurrent();
    }
}
