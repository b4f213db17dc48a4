package dev.sluice.optimizeprocedure.clustering;

import java.util.List;

/**
 * A box of the key space: either one bucket, or cut along a dimension into smaller tiles.
 *
 * @param cuts the least key of each part but the first, in hexadecimal
 */
public record Tile(int dimension, List<String> cuts, List<Tile> parts) {
    static final Tile BUCKET = new Tile(0, List.of(), List.of());

    int bucketCount() {
        return parts.isEmpty() ? 1 : parts.stream().mapToInt(Tile::bucketCount).sum();
    }
}
