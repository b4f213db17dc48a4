package dev.sluice.optimizeprocedure.clustering;

import static io.trino.spi.type.BigintType.BIGINT;

import dev.sluice.datafile.sort.KeyEncoder;
import dev.sluice.log.schema.TableSchema;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** Finds each row's bucket in a {@link Tiling}, and its position on the curve. */
public final class Placement {
    private final List<KeyEncoder> dimensions;
    private final Node root;
    private final List<List<Slice>> quantiles;
    private final int rankBits;
    private long nextBucket;

    /** Rows, with a number for each in both blocks. */
    public record Placed(Page rows, Block buckets, Block positions) {}

    private record Node(int dimension, List<Slice> cuts, List<Node> parts, long bucket) {}

    /** For pages that start with the table's columns. */
    public Placement(Arrangement arrangement, TableSchema schema, List<Type> types, Tiling tiling, long firstBucket) {
        this.dimensions = arrangement.dimensions().stream()
                .map(keys -> new KeyEncoder(
                        types, keys.stream().map(key -> key.key(schema)).toList()))
                .toList();
        this.nextBucket = firstBucket;
        this.root = number(tiling.root());
        this.quantiles = tiling.quantiles().stream().map(Placement::decode).toList();
        this.rankBits = Tiling.rankBits(dimensions.size());
    }

    private Node number(Tile tile) {
        List<Node> parts = new ArrayList<>();
        tile.parts().forEach(part -> parts.add(number(part)));
        return new Node(tile.dimension(), decode(tile.cuts()), parts, parts.isEmpty() ? nextBucket++ : -1);
    }

    private static List<Slice> decode(List<String> keys) {
        return keys.stream()
                .map(key -> Slices.wrappedBuffer(HexFormat.of().parseHex(key)))
                .toList();
    }

    public Placed place(Page rows) {
        int count = rows.getPositionCount();
        List<VariableWidthBlock> keys =
                dimensions.stream().map(encoder -> encoder.encode(rows)).toList();
        long[] buckets = new long[count];
        Arrays.setAll(buckets, row -> bucket(keys, row));
        return new Placed(rows, new LongArrayBlock(count, Optional.empty(), buckets), positions(keys, count));
    }

    private long bucket(List<VariableWidthBlock> keys, int row) {
        Node node = root;
        while (!node.parts().isEmpty()) {
            node = node.parts().get(rank(node.cuts(), keys.get(node.dimension()), row));
        }
        return node.bucket();
    }

    private Block positions(List<VariableWidthBlock> keys, int count) {
        if (quantiles.isEmpty()) {
            return RunLengthEncodedBlock.create(BIGINT, 0L, count);
        }
        long[] positions = new long[count];
        int[] point = new int[quantiles.size()];
        for (int row = 0; row < count; row++) {
            for (int dimension = 0; dimension < point.length; dimension++) {
                List<Slice> bounds = quantiles.get(dimension);
                // Stretched, so that a dimension with few values has its say in the upper bits too.
                point[dimension] = (rank(bounds, keys.get(dimension), row) << rankBits) / (bounds.size() + 1);
            }
            positions[row] = HilbertCurve.position(point, rankBits);
        }
        return new LongArrayBlock(count, Optional.empty(), positions);
    }

    /** How many of the bounds are not above a row's key. */
    private static int rank(List<Slice> bounds, VariableWidthBlock keys, int row) {
        int offset = keys.getRawSliceOffset(row);
        int length = keys.getSliceLength(row);
        int low = 0;
        int high = bounds.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            Slice bound = bounds.get(middle);
            if (bound.compareTo(0, bound.length(), keys.getRawSlice(), offset, length) <= 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
