package dev.sluice.plugin.monitor;

import com.google.inject.Inject;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.SchemaTableName;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.weakref.jmx.Managed;
import org.weakref.jmx.Nested;

/** Gives the catalog's main kinds of work a tracing span and figures in JMX. */
public final class Monitor {
    private final Tracer tracer;
    private final String catalog;
    private final Activity snapshots = new Activity();
    private final Activity pruning = new Activity();
    private final Activity commits = new Activity();
    private final Activity background = new Activity();
    private final LongAdder conflicts = new LongAdder();
    private final LongAdder filesConsidered = new LongAdder();
    private final LongAdder filesSelected = new LongAdder();

    @Inject
    Monitor(Tracer tracer, CatalogName catalog) {
        this.tracer = tracer;
        this.catalog = catalog.toString();
    }

    public <T> T snapshot(SchemaTableName table, Supplier<T> load) {
        return observe(snapshots, span("snapshot", table), load);
    }

    public <T> T commit(SchemaTableName table, String operation, Supplier<T> commit) {
        try {
            return observe(commits, span("commit", table).setAttribute("sluice.operation", operation), commit);
        } catch (TrinoException e) {
            if (e.getErrorCode().equals(StandardErrorCode.TRANSACTION_CONFLICT.toErrorCode())) {
                conflicts.increment();
            }
            throw e;
        }
    }

    public <T> T background(String work, Supplier<T> job) {
        return observe(background, span("background").setAttribute("sluice.operation", work), job);
    }

    Activity.Run startPruning(SchemaTableName table) {
        return pruning.start(span("prune", table).startSpan());
    }

    void countFiles(long considered, long selected) {
        filesConsidered.add(considered);
        filesSelected.add(selected);
    }

    private SpanBuilder span(String name) {
        return tracer.spanBuilder("sluice." + name).setAttribute("trino.catalog", catalog);
    }

    private SpanBuilder span(String name, SchemaTableName table) {
        return span(name)
                .setAttribute("trino.schema", table.getSchemaName())
                .setAttribute("trino.table", table.getTableName());
    }

    private static <T> T observe(Activity activity, SpanBuilder span, Supplier<T> work) {
        Activity.Run run = activity.start(span.startSpan());
        Throwable failure = null;
        try (Scope _ = run.span().makeCurrent()) {
            return work.get();
        } catch (RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            run.end(failure);
        }
    }

    @Managed
    @Nested
    public Activity getSnapshots() {
        return snapshots;
    }

    @Managed
    @Nested
    public Activity getPruning() {
        return pruning;
    }

    @Managed
    @Nested
    public Activity getCommits() {
        return commits;
    }

    @Managed
    @Nested
    public Activity getBackground() {
        return background;
    }

    @Managed
    public long getCommitConflicts() {
        return conflicts.sum();
    }

    @Managed
    public long getFilesConsidered() {
        return filesConsidered.sum();
    }

    @Managed
    public long getFilesSelected() {
        return filesSelected.sum();
    }
}
