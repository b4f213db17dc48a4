package dev.sluice.optimizeprocedure.compaction;

import com.google.common.base.Suppliers;
import dev.sluice.log.concurrent.Interrupts;
import dev.sluice.optimizeprocedure.clustering.Placement;
import dev.sluice.optimizeprocedure.clustering.Tiling;
import io.trino.plugin.base.util.Closables;
import io.trino.spi.Page;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Rewrites a group of files from start to end on one node, in steps between which it can yield or be stopped. */
public final class GroupRewriter {
    private static final long MAX_PROBES = 256;

    private final Workbench bench;
    private final Rewrite rewrite;
    private final FileGroup group;
    private final GroupReader reader;
    private final Destination destination;

    private interface Destination {
        void add(Page rows);

        boolean writeSome();

        Written finish();

        void abort();

        long retainedBytes();
    }

    public GroupRewriter(Workbench bench, Rewrite rewrite, FileGroup group) {
        this(bench, rewrite, group, new GroupReader(bench, rewrite, group));
    }

    /** For rows that are stored under other names than they are to be written with. */
    GroupRewriter(Workbench bench, Rewrite rewrite, FileGroup group, GroupReader reader) {
        this.bench = bench;
        this.rewrite = rewrite;
        this.group = group;
        this.reader = reader;
        this.destination = rewrite.goal().arrangement().movesRows() ? new Arranging() : new Packing();
    }

    /** Returns false once only {@link #finish} is left. */
    public boolean step() {
        Optional<Page> rows = reader.next();
        rows.ifPresent(destination::add);
        return rows.isPresent() || destination.writeSome();
    }

    public Written finish() {
        return destination.finish();
    }

    /** Does all steps. If that fails or is cancelled, it leaves no file. */
    public Written run(BooleanSupplier cancelled) {
        try {
            do {
                if (cancelled.getAsBoolean()) {
                    throw new CancellationException("The compaction was stopped");
                }
            } while (step());
            return finish();
        } catch (RuntimeException e) {
            throw Closables.closeAllSuppress(e, this::abort);
        }
    }

    /** Removes what was written, also after {@link #finish}. */
    public void abort() {
        reader.close();
        Interrupts.setAside(destination::abort);
    }

    public GroupReader reader() {
        return reader;
    }

    public long retainedBytes() {
        return reader.retainedBytes() + destination.retainedBytes();
    }

    private final class Packing implements Destination {
        private final FileCutter files = new FileCutter(bench, rewrite);

        Packing() {
            files.begin(rewrite.output(group), group.liveRows(), false);
        }

        @Override
        public void add(Page rows) {
            files.write(rows);
        }

        @Override
        public boolean writeSome() {
            return false;
        }

        @Override
        public Written finish() {
            return new Written(files.writer().finish(), 0);
        }

        @Override
        public void abort() {
            files.writer().abort();
        }

        @Override
        public long retainedBytes() {
            return files.writer().retainedBytes();
        }
    }

    private final class Arranging implements Destination {
        private final BucketWriter buckets = new BucketWriter(bench, rewrite);
        private final Supplier<Placement> placement = Suppliers.memoize(this::sample);

        private Placement sample() {
            Tiling tiling = new KeySampler(bench, rewrite)
                    .tile(group, rewrite.expectedFiles(group), MAX_PROBES, Thread.currentThread()::isInterrupted);
            Rewrite.Output output = rewrite.output(group);
            IntStream.range(0, tiling.bucketCount()).forEach(bucket -> buckets.describe(bucket, output));
            return new Placement(
                    rewrite.goal().arrangement(), rewrite.schema(), rewrite.pageTypes(bench.types()), tiling, 0);
        }

        @Override
        public void add(Page rows) {
            buckets.add(placement.get().place(rows));
        }

        @Override
        public boolean writeSome() {
            return buckets.writeSome();
        }

        @Override
        public Written finish() {
            return buckets.finish();
        }

        @Override
        public void abort() {
            buckets.abort();
        }

        @Override
        public long retainedBytes() {
            return buckets.retainedBytes();
        }
    }
}
