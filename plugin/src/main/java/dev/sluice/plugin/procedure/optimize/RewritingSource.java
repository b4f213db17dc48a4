package dev.sluice.plugin.procedure.optimize;

import dev.sluice.optimizeprocedure.compaction.FileGroup;
import dev.sluice.optimizeprocedure.compaction.GroupRewriter;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.plugin.catalog.TableErrors;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Rewrites a group of files without sending a row anywhere. Its only page reports the new files. */
final class RewritingSource implements ConnectorPageSource {
    private final SchemaTableName table;
    private final GroupRewriter rewriter;
    private final RewritePages pages;
    private final RewritePlaces places;
    private final RewritePlaces.Place place;
    private final MemoryContext memory;
    private boolean reported;
    private boolean closed;

    RewritingSource(
            Optimization optimization,
            Workbench bench,
            FileGroup group,
            RewritePlaces places,
            String queryId,
            MemoryContext memory) {
        this.table = optimization.table().name();
        this.rewriter = new GroupRewriter(bench, optimization.rewrite(), group);
        this.pages = new RewritePages(optimization.rewrite(), bench.types());
        this.memory = memory;
        this.places = places;
        this.place = places.acquire(queryId);
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        if (isFinished() || !places.mayStep(place)) {
            return null;
        }
        if (TableErrors.naming(table, rewriter::step)) {
            memory.setBytes(rewriter.retainedBytes());
            return null;
        }
        SourcePage report = pages.report(TableErrors.naming(table, rewriter::finish));
        reported = true;
        places.release(place);
        return report;
    }

    @Override
    public CompletableFuture<?> isBlocked() {
        // A copy, since Trino may cancel what it is given. It ends early, so that a stall of the holders is noticed.
        return place.turn().isDone() ? NOT_BLOCKED : place.turn().copy().completeOnTimeout(null, 1, TimeUnit.SECONDS);
    }

    @Override
    public boolean isFinished() {
        return reported || closed;
    }

    @Override
    public long getCompletedBytes() {
        return rewriter.reader().completedBytes();
    }

    @Override
    public OptionalLong getCompletedPositions() {
        return OptionalLong.of(rewriter.reader().completedRows());
    }

    @Override
    public long getReadTimeNanos() {
        return 0;
    }

    /** Files that were reported stay even if the task fails, since the report may have reached a commit. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (!reported) {
                rewriter.abort();
            }
        } finally {
            places.release(place);
        }
    }
}
