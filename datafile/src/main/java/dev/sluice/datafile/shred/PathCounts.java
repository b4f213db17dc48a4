package dev.sluice.datafile.shred;

import static io.airlift.slice.Slices.utf8Slice;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import io.trino.spi.type.Decimals;
import io.trino.spi.variant.Variant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts the paths and types in a sample of variants, and gives their common shape as a type. */
final class PathCounts {
    /** A rarer path is not worth its columns. */
    private static final double MIN_SHARE = 0.1;

    private static final int MAX_DEPTH = 16;
    private static final int MAX_KEY_BYTES = 128;
    /** Keys can be data, such as ids. One such object must not use up all counters. */
    private static final int MAX_COUNTED_KEYS = 1024;

    private static final int MAX_COUNTED_PATHS = 8 * MAX_COUNTED_KEYS;

    private final Path root = new Path("", 0);
    private int countedPaths;

    void add(Variant value) {
        root.add(value);
    }

    /**
     * Objects are structs of their most frequent keys. Empty if nothing is worth shredding.
     *
     * @param maxPaths counts the objects and arrays on the way too
     */
    Optional<DeltaType> commonShape(int maxPaths) {
        Queue<Candidate> candidates = new PriorityQueue<>(comparingDouble((Candidate next) -> -next.share())
                .thenComparingInt(next -> next.path().depth)
                .thenComparingInt(next -> next.path().number));
        candidates.add(new Candidate(root, 1));
        Set<Path> chosen = new HashSet<>();
        while (chosen.size() <= maxPaths && !candidates.isEmpty()) {
            Candidate next = candidates.remove();
            chosen.add(next.path());
            candidates.addAll(next.path().frequentChildren(next.share()));
        }
        return root.shape(chosen);
    }

    /** @param share roughly that of the rows which have the path */
    private record Candidate(Path path, double share) {}

    private final class Path {
        private final String key;
        private final int depth;
        private final int number = countedPaths++;
        private final Map<Slice, Path> fields = new HashMap<>();
        /** Decimals count by their scale alone, since precision is only room. */
        private final Multiset<DeltaType> scalars = LinkedHashMultiset.create();

        private @Nullable Path elements;
        private int values;
        private int objects;
        private int arrays;
        private boolean hasLongDecimals;

        Path(String key, int depth) {
            this.key = key;
            this.depth = depth;
        }

        void add(Variant value) {
            values++;
            switch (value.basicType()) {
                case OBJECT -> {
                    objects++;
                    value.objectFields()
                            .forEach(field -> addField(value.metadata().get(field.fieldId()), field.value()));
                }
                case ARRAY -> {
                    arrays++;
                    if (elements == null && hasRoom()) {
                        elements = new Path("", depth + 1);
                    }
                    if (elements != null) {
                        value.arrayElements().forEach(elements::add);
                    }
                }
                case PRIMITIVE, SHORT_STRING -> addScalar(Scalars.typeOf(value));
            }
        }

        private void addField(Slice name, Variant value) {
            Path field = fields.get(name);
            if (field == null && hasRoom() && canNameColumn(name)) {
                field = new Path(name.toStringUtf8(), depth + 1);
                fields.put(name, field);
            }
            if (field != null) {
                field.add(value);
            }
        }

        private void addScalar(@Nullable DeltaType type) {
            if (type instanceof DeltaDecimal decimal) {
                hasLongDecimals |= !decimal.isShort();
                scalars.add(new DeltaDecimal(Decimals.MAX_PRECISION, decimal.scale()));
            } else if (type != null) {
                scalars.add(type);
            }
        }

        private boolean hasRoom() {
            return depth < MAX_DEPTH && fields.size() < MAX_COUNTED_KEYS && countedPaths < MAX_COUNTED_PATHS;
        }

        private static boolean canNameColumn(Slice name) {
            return name.length() > 0
                    && name.length() <= MAX_KEY_BYTES
                    && utf8Slice(name.toStringUtf8()).equals(name);
        }

        private boolean isObject() {
            return objects > 0 && objects >= Math.max(arrays, scalars.size());
        }

        private boolean isArray() {
            return !isObject() && arrays >= scalars.size();
        }

        List<Candidate> frequentChildren(double share) {
            if (!isObject()) {
                return isArray() && elements != null ? List.of(new Candidate(elements, share)) : List.of();
            }
            // Some readers cannot tell columns apart by the case of their names.
            Set<String> names = new HashSet<>();
            return fields.values().stream()
                    .sorted(comparingInt((Path field) -> -field.values).thenComparingInt(field -> field.number))
                    .map(field -> new Candidate(field, share * field.values / values))
                    .filter(field -> field.share() >= MIN_SHARE
                            && names.add(field.path().key.toLowerCase(ENGLISH)))
                    .toList();
        }

        Optional<DeltaType> shape(Set<Path> chosen) {
            if (!chosen.contains(this)) {
                return Optional.empty();
            }
            if (isObject()) {
                List<DeltaField> shapes = new ArrayList<>();
                fields.values().stream()
                        .sorted(comparingInt(field -> field.number))
                        .forEach(field ->
                                field.shape(chosen).ifPresent(shape -> shapes.add(new DeltaField(field.key, shape))));
                return shapes.isEmpty() ? Optional.empty() : Optional.of(new DeltaStruct(shapes));
            }
            if (isArray()) {
                return Optional.ofNullable(elements)
                        .flatMap(path -> path.shape(chosen))
                        .map(shape -> new DeltaArray(shape, false));
            }
            DeltaType commonest = Collections.max(scalars.elementSet(), comparingInt(scalars::count));
            return Optional.of(
                    commonest instanceof DeltaDecimal decimal && !hasLongDecimals
                            ? new DeltaDecimal(Decimals.MAX_SHORT_PRECISION, decimal.scale())
                            : commonest);
        }
    }
}
