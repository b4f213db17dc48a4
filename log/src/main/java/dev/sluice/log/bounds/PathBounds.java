package dev.sluice.log.bounds;

import static io.airlift.slice.Slices.utf8Slice;

import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.VariantCasts;
import dev.sluice.log.variant.VariantBounds;
import io.airlift.slice.Slice;
import java.util.Optional;

/**
 * Takes one path's bounds from those of its variant. A file gets both or neither, so having them proves that each of
 * its values at the path converts to the type.
 */
final class PathBounds {
    private final Slice key;
    private final DeltaType type;
    private final ColumnBounds.Builder bounds;
    private Optional<Bound> last = Optional.empty();

    private record Bound(int position, End end, Object value) {}

    PathBounds(String key, DeltaType type, ColumnBounds.Builder bounds) {
        this.key = utf8Slice(key);
        this.type = type;
        this.bounds = bounds;
    }

    /** @param text the encoded minimums or maximums of all paths of the file at a position */
    void read(int position, End end, String text) {
        parse(text, end).ifPresent(bound -> {
            last.filter(other -> other.position() == position && other.end() != end)
                    .ifPresent(other -> {
                        bounds.setMin(position, end == End.LOW ? bound : other.value());
                        bounds.setMax(position, end == End.HIGH ? bound : other.value());
                    });
            last = Optional.of(new Bound(position, end, bound));
        });
    }

    private Optional<Object> parse(String text, End end) {
        try {
            return VariantBounds.decode(text)
                    .flatMap(paths -> paths.getObjectField(key))
                    .map(bound -> VariantCasts.cast(bound, type))
                    .filter(bound -> !bound.equals(Double.NaN))
                    .map(bound -> bound instanceof Slice string
                            ? BoundParser.string(string.toStringUtf8(), end == End.HIGH)
                            : bound);
        } catch (IllegalArgumentException | IllegalStateException | IndexOutOfBoundsException _) {
            return Optional.empty();
        }
    }
}
