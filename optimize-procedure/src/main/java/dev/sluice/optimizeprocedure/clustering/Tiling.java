package dev.sluice.optimizeprocedure.clustering;

import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Cuts a partition's key space into buckets that hold equally many rows. Only the order of values counts, so neither
 * their type nor their distribution matters.
 *
 * @param quantiles for each dimension, the keys that part its ranks on the curve, in hexadecimal; none without a curve
 */
public record Tiling(Tile root, List<List<String>> quantiles) {
    public static final Tiling ONE_BUCKET = new Tiling(Tile.BUCKET, List.of());

    private static final int MAX_RANK_BITS = 8;

    /** @param sample for each row, its encoded key in each dimension */
    public static Tiling of(Arrangement arrangement, List<List<Slice>> sample, int buckets) {
        int dimensions = arrangement.dimensions().size();
        List<List<Slice>> sorted = IntStream.range(0, dimensions)
                .mapToObj(dimension ->
                        sample.stream().map(row -> row.get(dimension)).sorted().toList())
                .toList();
        // What a dimension with few values cannot cut is left to those after it.
        List<Long> distinct =
                sorted.stream().map(keys -> keys.stream().distinct().count()).toList();
        List<Integer> order = IntStream.range(0, dimensions)
                .boxed()
                .filter(dimension -> distinct.get(dimension) > 1)
                .sorted(Comparator.comparing(distinct::get))
                .toList();
        return new Tiling(
                cut(new ArrayList<>(sample), buckets, order, 0),
                arrangement.followsCurve()
                        ? sorted.stream()
                                .map(keys -> quantiles(keys, 1 << rankBits(dimensions)))
                                .toList()
                        : List.of());
    }

    public int bucketCount() {
        return root.bucketCount();
    }

    static int rankBits(int dimensions) {
        return Math.min(MAX_RANK_BITS, (Long.SIZE - 1) / Math.max(1, dimensions));
    }

    private static List<String> quantiles(List<Slice> sorted, int ranks) {
        return IntStream.range(1, sorted.isEmpty() ? 0 : ranks)
                .mapToObj(rank -> sorted.get((int) ((long) sorted.size() * rank / ranks)))
                .filter(key -> !key.equals(sorted.getFirst()))
                .distinct()
                .map(Tiling::hex)
                .toList();
    }

    /** Gives each dimension in turn an equal share of the cuts. A second round cuts what frequent values left too large. */
    private static Tile cut(List<List<Slice>> rows, int buckets, List<Integer> order, int step) {
        if (buckets <= 1 || step == 2 * order.size()) {
            return Tile.BUCKET;
        }
        int dimension = order.get(step % order.size());
        long slabs = Math.round(Math.pow(buckets, 1.0 / (order.size() - (step % order.size()))));
        rows.sort(Comparator.comparing(row -> row.get(dimension)));
        List<Slice> keys = Lists.transform(rows, row -> row.get(dimension));
        List<String> cuts = new ArrayList<>();
        List<Tile> parts = new ArrayList<>();
        int start = 0;
        for (long slab = 1; slab <= slabs; slab++) {
            long bucketsBefore = Math.round((double) buckets * slab / slabs);
            int end = nearestChange(keys, (int) (rows.size() * bucketsBefore / buckets));
            if (end > start) {
                if (start > 0) {
                    cuts.add(hex(keys.get(start)));
                }
                long share = Math.round((double) buckets * (end - start) / rows.size());
                parts.add(cut(new ArrayList<>(rows.subList(start, end)), (int) share, order, step + 1));
                start = end;
            }
        }
        return parts.size() == 1 ? parts.getFirst() : new Tile(dimension, cuts, parts);
    }

    /** Equal keys cannot be parted, so a cut moves to the nearer end of their run. */
    private static int nearestChange(List<Slice> keys, int index) {
        if (index == keys.size()) {
            return index;
        }
        for (int distance = 0; ; distance++) {
            if (index == distance || !keys.get(index - distance - 1).equals(keys.get(index))) {
                return index - distance;
            }
            int after = index + distance + 1;
            if (after == keys.size() || !keys.get(after).equals(keys.get(index))) {
                return after;
            }
        }
    }

    private static String hex(Slice key) {
        return HexFormat.of().formatHex(key.getBytes());
    }
}
