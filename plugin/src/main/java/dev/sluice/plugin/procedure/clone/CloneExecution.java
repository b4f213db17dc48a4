package dev.sluice.plugin.procedure.clone;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.inject.Inject;
import dev.sluice.optimizeprocedure.clone.FileCopy;
import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.catalog.Storage;
import dev.sluice.plugin.execute.DistributedProcedure;
import dev.sluice.plugin.execute.Execution;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.ProducedSplits;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import dev.sluice.plugin.procedure.Arguments;
import dev.sluice.plugin.procedure.AsOf;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableProcedureExecutionMode;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.session.PropertyMetadata;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** {@code ALTER TABLE EXECUTE clone}: the workers copy, and the coordinator checks the copies and commits. */
final class CloneExecution implements DistributedProcedure {
    private static final String TARGET_SCHEMA = "target_schema";
    private static final String TARGET_TABLE = "target_table";
    private static final String MODE = "mode";
    private static final String LOCATION = "location";
    private static final String REPLACE = "replace";
    private static final int SPLITS_AHEAD = 100;
    private static final int FILES_PER_SPLIT = 16;
    private static final long BYTES_PER_SPLIT = 128 << 20;

    private final ClonePlanner planner;
    private final Clones clones;
    private final Storage storage;
    private final Executor executor;

    @Inject
    CloneExecution(ClonePlanner planner, Clones clones, Storage storage, CatalogThreads threads) {
        this.planner = planner;
        this.clones = clones;
        this.storage = storage;
        this.executor = threads.executor();
    }

    @Override
    public TableProcedureMetadata signature() {
        return new TableProcedureMetadata(
                ClonePlan.PROCEDURE,
                TableProcedureExecutionMode.distributedWithFilteringAndRepartitioning(),
                List.of(
                        PropertyMetadata.stringProperty(TARGET_SCHEMA, "The clone's schema", null, false),
                        PropertyMetadata.stringProperty(TARGET_TABLE, "The clone's name", null, false),
                        PropertyMetadata.stringProperty(
                                MODE, "'deep' copies the files, and 'shallow' only names them", null, false),
                        Arguments.VERSION_PROPERTY,
                        Arguments.TIMESTAMP_PROPERTY,
                        PropertyMetadata.stringProperty(
                                LOCATION, "The folder of a clone that is to be an external table", null, false),
                        PropertyMetadata.booleanProperty(
                                REPLACE, "Make the target a clone even if it exists", false, false)));
    }

    @Override
    public Execution prepare(Invocation invocation) {
        return planner.plan(
                invocation.session(),
                invocation.accessControl(),
                invocation.transaction(),
                new CloneRequest(
                        invocation.table().name(),
                        new SchemaTableName(
                                invocation.requiredText(TARGET_SCHEMA), invocation.requiredText(TARGET_TABLE)),
                        Arguments.mode(invocation.argument(MODE, String.class).orElse(null), CloneMode.DEEP),
                        AsOf.of(invocation),
                        invocation.argument(LOCATION, String.class),
                        invocation.argument(REPLACE, Boolean.class).orElse(false)));
    }

    @Override
    public Collection<SluiceColumn> columns(Execution execution, List<SluiceColumn> all) {
        return List.of();
    }

    @Override
    public ConnectorSplitSource splits(
            ConnectorSession session,
            SluiceTransaction transaction,
            Execution execution,
            SluiceTable source,
            Constraint constraint) {
        // Trino allows a WHERE for every procedure that runs on the workers. Only that would need a column.
        if (!source.predicate().isAll() || !constraint.getAssignments().isEmpty()) {
            throw new TrinoException(NOT_SUPPORTED, "A clone takes the whole table, so it cannot have a WHERE");
        }
        Batches batches = new Batches();
        return new ProducedSplits(
                executor,
                SPLITS_AHEAD,
                output -> {
                    Clones.Run run = clones.start(session, transaction, (ClonePlan) execution);
                    run.check();
                    run.forEachCopy(copy -> batches.add(copy, output));
                    batches.flush(output);
                },
                () -> List.of(batches));
    }

    @Override
    public Optional<ConnectorPageSource> pageSource(
            ConnectorSession session,
            Execution execution,
            ConnectorSplit split,
            List<SluiceColumn> columns,
            MemoryContext memory) {
        ClonePlan plan = (ClonePlan) execution;
        return Optional.of(new CopyPageSource(
                plan.source().name(),
                storage.open(session, plan.source().location()),
                storage.open(session, plan.target().location()),
                (CopySplit) split));
    }

    @Override
    public Map<String, Long> finish(
            ConnectorSession session,
            SluiceTransaction transaction,
            Execution execution,
            Collection<Slice> fragments,
            List<Object> splitState) {
        Batches batches = (Batches) splitState.getFirst();
        return clones.start(session, transaction, (ClonePlan) execution)
                .finish(batches.files.sum(), batches.bytes.sum());
    }

    private static final class Batches {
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
