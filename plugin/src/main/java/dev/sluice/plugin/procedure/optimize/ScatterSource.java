package dev.sluice.plugin.procedure.optimize;

import dev.sluice.optimizeprocedure.clustering.Placement;
import dev.sluice.optimizeprocedure.compaction.GroupReader;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import dev.sluice.optimizeprocedure.compaction.RewriteTask;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.plugin.catalog.TableErrors;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Reads files, and tells for each row which bucket it belongs to. */
final class ScatterSource implements ConnectorPageSource {
    private final SchemaTableName table;
    private final GroupReader reader;
    private final Placement placement;
    private final Rewrite.Output output;
    private final RewritePages pages;
    private final MemoryContext memory;
    private final Set<Long> described = new HashSet<>();
    private boolean finished;

    ScatterSource(Optimization optimization, Workbench bench, RewriteTask task, MemoryContext memory) {
        RewriteTask.Scatter scatter = task.scatter().orElseThrow();
        this.table = optimization.table().name();
        this.reader = new GroupReader(bench, optimization.rewrite(), task.group());
        this.placement = scatter.placement(bench, optimization.rewrite());
        this.output = scatter.output();
        this.pages = new RewritePages(optimization.rewrite(), bench.types());
        this.memory = memory;
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        Optional<Page> rows = TableErrors.naming(table, reader::next);
        finished = rows.isEmpty();
        memory.setBytes(reader.retainedBytes());
        return rows.map(page -> pages.rows(placement.place(page), output, described))
                .orElse(null);
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public long getCompletedBytes() {
        return reader.completedBytes();
    }

    @Override
    public long getReadTimeNanos() {
        return 0;
    }

    @Override
    public void close() {
        reader.close();
    }
}
