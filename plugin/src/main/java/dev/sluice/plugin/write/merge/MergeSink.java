package dev.sluice.plugin.write.merge;

import dev.sluice.log.concurrent.Interrupts;
import dev.sluice.plugin.catalog.TableErrors;
import io.airlift.log.Logger;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.SchemaTableName;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Trino never aborts a merge sink: it drops it. So this one removes its files when it fails itself, and when it is
 * collected without having finished.
 */
final class MergeSink implements ConnectorMergeSink {
    private static final Logger LOG = Logger.get(MergeSink.class);
    private static final Cleaner CLEANER = Cleaner.create();

    private final SchemaTableName table;
    private final MergeWriter writer;
    private final MergeOutput output;
    private final AtomicReference<MergeOutput> unfinished;
    private final Cleaner.Cleanable cleanup;

    MergeSink(SchemaTableName table, MergeWriter writer, MergeOutput output) {
        this.table = table;
        this.writer = writer;
        this.output = output;
        this.unfinished = new AtomicReference<>(output);
        this.cleanup = CLEANER.register(this, discarding(table, unfinished));
    }

    private static Runnable discarding(SchemaTableName table, AtomicReference<MergeOutput> unfinished) {
        return () -> {
            try {
                Optional.ofNullable(unfinished.getAndSet(null)).ifPresent(MergeOutput::abort);
            } catch (RuntimeException e) {
                LOG.warn(e, "Files of a failed statement are left in the table %s", table);
            }
        };
    }

    @Override
    public void storeMergedRows(Page page) {
        guarded(() -> {
            writer.store(page);
            return page;
        });
    }

    @Override
    public CompletableFuture<Collection<Slice>> finish() {
        return guarded(() -> {
            List<Slice> fragments =
                    writer.finish().stream().map(MergeFragment::encode).toList();
            unfinished.set(null);
            return CompletableFuture.completedFuture(fragments);
        });
    }

    /** Once the sink has finished, a commit may name its files, and they stay. */
    @Override
    public void abort() {
        cleanup.clean();
    }

    @Override
    public long getCompletedBytes() {
        return guarded(output::writtenBytes);
    }

    private <T> T guarded(Supplier<T> work) {
        try {
            return TableErrors.naming(table, work);
        } catch (RuntimeException e) {
            // A cancelled statement arrives as an interrupt, under which storage would refuse to delete.
            Interrupts.setAside(this::abort);
            throw e;
        } finally {
            Reference.reachabilityFence(this);
        }
    }
}
