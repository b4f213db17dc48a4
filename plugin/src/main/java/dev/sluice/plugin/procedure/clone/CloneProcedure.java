package dev.sluice.plugin.procedure.clone;

import static dev.sluice.plugin.procedure.clone.CloneRequest.LOCATION;
import static dev.sluice.plugin.procedure.clone.CloneRequest.MODE;
import static dev.sluice.plugin.procedure.clone.CloneRequest.REPLACE;
import static dev.sluice.plugin.procedure.clone.CloneRequest.SOURCE_SCHEMA;
import static dev.sluice.plugin.procedure.clone.CloneRequest.SOURCE_TABLE;
import static dev.sluice.plugin.procedure.clone.CloneRequest.TARGET_SCHEMA;
import static dev.sluice.plugin.procedure.clone.CloneRequest.TARGET_TABLE;

import dev.sluice.optimizeprocedure.clone.FileCopy;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.execute.CallProcedure;
import dev.sluice.plugin.execute.DistributedProcedure;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Signature;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.procedure.AsOf;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** {@code CALL system.clone}, which copies on the coordinator, and {@code ALTER TABLE EXECUTE clone}, which lets the workers copy. */
record CloneProcedure(ClonePlanner planner, Clones clones, TableCatalog catalog)
        implements DistributedProcedure<ClonePlan, CloneProcedure.Batches>, CallProcedure {
    private static final int FILES_PER_SPLIT = 16;
    private static final long BYTES_PER_SPLIT = 128 << 20;

    @Override
    public Signature callSignature() {
        return Signature.of(
                "clone",
                SOURCE_SCHEMA,
                SOURCE_TABLE,
                TARGET_SCHEMA,
                TARGET_TABLE,
                MODE,
                AsOf.VERSION,
                AsOf.TIMESTAMP,
                LOCATION,
                REPLACE);
    }

    @Override
    public void call(Invocation invocation) {
        ClonePlan plan = plan(invocation, invocation.name(SOURCE_SCHEMA, SOURCE_TABLE));
        Clones.Run run = clones.start(invocation.session(), invocation.transaction(), plan);
        run.check();
        run.complete();
    }

    @Override
    public Signature signature() {
        return Signature.of(
                "clone",
                TARGET_SCHEMA,
                TARGET_TABLE,
                MODE,
                AsOf.VERSION,
                AsOf.TIMESTAMP,
                LOCATION,
                REPLACE,
                AsOf.AS_OF);
    }

    @Override
    public ClonePlan prepare(Invocation invocation) {
        return plan(invocation, invocation.name());
    }

    private ClonePlan plan(Invocation invocation, SchemaTableName source) {
        return planner.plan(
                invocation, CloneRequest.of(invocation, source, invocation.name(TARGET_SCHEMA, TARGET_TABLE)));
    }

    @Override
    public Collection<SluiceColumn> columns(ClonePlan plan, List<SluiceColumn> all) {
        return List.of();
    }

    @Override
    public Batches splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            ClonePlan plan,
            SluiceTable source,
            Consumer<ConnectorSplit> output) {
        Clones.Run run = clones.start(session, transaction, plan);
        run.check();
        Batches batches = new Batches();
        run.forEachCopy(copy -> batches.add(copy, output));
        batches.flush(output);
        return batches;
    }

    @Override
    public ConnectorPageSource pageSource(
            ConnectorSession session,
            ClonePlan plan,
            ConnectorSplit split,
            List<SluiceColumn> columns,
            MemoryContext memory) {
        return new CopyPageSource(
                plan.source().name(),
                catalog.open(session, plan.source()).storage(),
                catalog.open(session, plan.target()).storage(),
                (CopySplit) split);
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            ClonePlan plan,
            Batches copied,
            Collection<Slice> fragments) {
        return clones.start(session, transaction, plan).finish(copied.files.sum(), copied.bytes.sum());
    }

    static final class Batches {
        private final LongAdder files = new LongAdder();
        private final LongAdder bytes = new LongAdder();
        private final List<FileCopy> batch = new ArrayList<>();
        private long batchBytes;

        synchronized void add(FileCopy copy, Consumer<ConnectorSplit> output) {
            files.increment();
            bytes.add(copy.size().orElse(0));
            batch.add(copy);
            batchBytes += copy.size().orElse(0);
            if (batch.size() == FILES_PER_SPLIT || batchBytes >= BYTES_PER_SPLIT) {
                flush(output);
            }
        }

        synchronized void flush(Consumer<ConnectorSplit> output) {
            if (!batch.isEmpty()) {
                output.accept(new CopySplit(List.copyOf(batch)));
            }
            batch.clear();
            batchBytes = 0;
        }
    }
}
