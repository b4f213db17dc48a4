package dev.sluice.optimizeprocedure.compaction;

import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.datafile.sort.KeyEncoder;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.datafile.sort.SortKey;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.optimizeprocedure.clustering.Arrangement;
import dev.sluice.optimizeprocedure.clustering.Tiling;
import io.airlift.slice.Slice;
import io.trino.spi.Page;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Draws rows evenly from a group of files, reading only the key columns of a bounded number of row groups. */
final class KeySampler {
    private static final long PROBE_BYTES = 128L << 20;
    private static final int PROBES_PER_BUCKET = 16;
    private static final int ROWS_PER_BUCKET = 500;
    private static final int MIN_ROWS = 4096;
    private static final int MAX_ROWS = 200_000;

    /** The start of a key parts rows as well as a whole one. */
    private static final int MAX_KEY_BYTES = 256;

    private final Workbench bench;
    private final Arrangement arrangement;
    private final ReadRequest request;
    private final List<KeyEncoder> dimensions = new ArrayList<>();

    /** @param rate the rows to draw for each row that is there */
    private record Probe(SourceFile file, long start, long length, double rate) {
        double rows() {
            return (double) file.liveRows() * length / file.size();
        }
    }

    KeySampler(Workbench bench, Rewrite rewrite) {
        this.bench = bench;
        this.arrangement = rewrite.goal().arrangement();
        List<ColumnRef> columns = arrangement.keys().stream()
                .map(key -> key.find(rewrite.schema()).orElseThrow())
                .toList();
        List<Type> types = columns.stream()
                .map(column -> bench.types().toTrino(column.type()))
                .toList();
        int channel = 0;
        for (List<OrderColumn> dimension : arrangement.dimensions()) {
            List<SortKey> keys = new ArrayList<>();
            for (OrderColumn key : dimension) {
                keys.add(new SortKey(List.of(channel++), key.order()));
            }
            dimensions.add(new KeyEncoder(types, keys));
        }
        this.request = bench.request(rewrite.schema(), columns, false);
    }

    /** The same files always give the same tiling. */
    Tiling tile(FileGroup group, int buckets, long maxProbes, BooleanSupplier cancelled) {
        if (buckets == 1 && !arrangement.withinFiles().isEmpty()) {
            return Tiling.ONE_BUCKET;
        }
        long rows = Math.min(group.liveRows(), Math.clamp((long) ROWS_PER_BUCKET * buckets, MIN_ROWS, MAX_ROWS));
        List<Probe> probes = probes(group, rows, Math.min(maxProbes, (long) PROBES_PER_BUCKET * buckets));
        return Tiling.of(
                arrangement,
                bench.parallel().map(probes, probe -> draw(probe, cancelled)).stream()
                        .flatMap(List::stream)
                        .toList(),
                buckets);
    }

    private static List<Probe> probes(FileGroup group, long rows, long count) {
        double total = group.liveRows();
        List<Probe> all = new ArrayList<>();
        for (SourceFile file : group.files()) {
            for (long start = 0; start < file.size() && file.liveRows() > 0; start += PROBE_BYTES) {
                all.add(new Probe(file, start, Math.min(PROBE_BYTES, file.size() - start), rows / total));
            }
        }
        if (all.size() <= count) {
            return all;
        }
        // Evenly spaced over all rows, so a range is picked by its share of them and then stands for those passed over.
        List<Probe> picked = new ArrayList<>();
        double before = 0;
        for (Probe range : all) {
            double after = before + range.rows() * count / total;
            long hits = Math.round(after) - Math.round(before);
            if (hits > 0) {
                picked.add(new Probe(
                        range.file(), range.start(), range.length(), (double) hits * rows / count / range.rows()));
            }
            before = after;
        }
        return picked;
    }

    private List<List<Slice>> draw(Probe probe, BooleanSupplier cancelled) {
        SplittableRandom random = new SplittableRandom(probe.file().size() + probe.start());
        List<List<Slice>> sample = new ArrayList<>();
        bench.read(probe.file(), probe.start(), probe.length(), request, MemoryContext.NO_LIMIT, page -> {
            if (cancelled.getAsBoolean()) {
                throw new CancellationException("The statement has ended");
            }
            int rows = page.getPositionCount();
            int[] positions = new int[(int) (rows * probe.rate() + random.nextDouble())];
            if (positions.length == 0) {
                return;
            }
            Arrays.setAll(positions, index -> (int) (((long) index * rows + random.nextInt(rows)) / positions.length));
            Page drawn = page.getPage().getPositions(positions, 0, positions.length);
            List<VariableWidthBlock> keys =
                    dimensions.stream().map(encoder -> encoder.encode(drawn)).toList();
            IntStream.range(0, positions.length)
                    .forEach(row -> sample.add(keys.stream()
                            .map(block -> shorten(block.getSlice(row)))
                            .toList()));
        });
        return sample;
    }

    private static Slice shorten(Slice key) {
        return key.copy(0, Math.min(key.length(), MAX_KEY_BYTES));
    }
}
