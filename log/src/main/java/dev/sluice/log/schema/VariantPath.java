package dev.sluice.log.schema;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.variant.VariantBounds;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * A path into a variant, and the form in which its values make a column. No form fails on any value.
 *
 * @param steps at least one
 * @param subscripts whether the steps are subscripts, which are only keys. In a JSON path a number is an index too.
 * @param cast the type of {@link Form#CAST}. The other forms then leave out what that one holds, and variant nulls.
 */
public record VariantPath(List<String> steps, boolean subscripts, Form form, Optional<DeltaType> cast) {
    public enum Form {
        /** What {@code json_extract_scalar} gives. */
        TEXT,
        JSON,
        VARIANT,
        /** Only the values that {@link VariantCasts} converts. */
        CAST,
        /** What lies on the way and is no object, so that a subscript fails on it. */
        OBSTACLE
    }

    public VariantPath {
        steps = ImmutableList.copyOf(steps);
    }

    public VariantPath castTo(DeltaType type) {
        return new VariantPath(steps, subscripts, Form.CAST, Optional.of(type));
    }

    /** The values that are missing from {@link #castTo}. */
    public VariantPath otherThan(DeltaType type) {
        return new VariantPath(steps, subscripts, form, Optional.of(type));
    }

    public VariantPath obstacles() {
        return new VariantPath(steps, subscripts, Form.OBSTACLE, Optional.empty());
    }

    public DeltaType type() {
        return switch (form) {
            case TEXT -> DeltaPrimitive.STRING;
            case CAST -> cast.orElseThrow();
            case JSON, VARIANT, OBSTACLE -> DeltaPrimitive.VARIANT;
        };
    }

    /** The element that a step takes from an array. */
    public OptionalInt index(int step) {
        try {
            return subscripts ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(steps.get(step)));
        } catch (NumberFormatException _) {
            return OptionalInt.empty();
        }
    }

    /**
     * Its key in a file's bounds. Those do not cover what lies in arrays, and do not tell of a null inside the document,
     * on which a second subscript would fail.
     */
    public Optional<String> boundsKey() {
        return (subscripts
                        ? steps.size() == 1
                        : IntStream.range(0, steps.size())
                                .allMatch(step -> index(step).isEmpty()))
                ? Optional.of(VariantBounds.path(steps))
                : Optional.empty();
    }

    /** Tells any two paths apart, and serves as the name of the column. */
    @Override
    public String toString() {
        return VariantBounds.path(steps).substring(subscripts ? 1 : 0) + " as "
                + form.name().toLowerCase(ENGLISH)
                + cast.map(type -> (form == Form.CAST ? " to " : " except ") + type.shortName())
                        .orElse("");
    }
}
