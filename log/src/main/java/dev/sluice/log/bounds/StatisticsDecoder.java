package dev.sluice.log.bounds;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import dev.sluice.log.column.ByteStrings;
import dev.sluice.log.column.Numbers;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.VariantPath;
import io.airlift.slice.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the bounds of some columns out of many files' JSON statistics, in one streaming pass. */
public final class StatisticsDecoder {
    public static final long UNKNOWN_ROW_COUNT = -1;

    private static final Pattern LEADING_ROW_COUNT = Pattern.compile("\\{\"numRecords\":(\\d{1,18})[,}]");

    private final JsonCursor json = new JsonCursor();
    /** Empty where only minimums and maximums are wanted. */
    private final Optional<Numbers> rowCounts;

    private final List<ColumnBounds.Builder> builders = new ArrayList<>();
    private final Member root = new Member();
    /** How many more values of the current file are worth reading on for. */
    private int valuesLeft;

    private StatisticsDecoder(List<ColumnRef> columns, Optional<Numbers> rowCounts, int count) {
        this.rowCounts = rowCounts;
        for (ColumnRef column : columns) {
            DeltaType type = column.type();
            // Writers agree on no text for binary bounds.
            ColumnBounds.Builder builder = new ColumnBounds.Builder(
                    type, type == DeltaPrimitive.BINARY ? OrderKeys.Kind.NONE : OrderKeys.kind(type), count);
            builders.add(builder);
            if (column.variantPath().isEmpty()) {
                want("minValues", column, boundReader(builder, column, End.LOW));
                want("maxValues", column, boundReader(builder, column, End.HIGH));
            }
            column.variantPath()
                    .flatMap(VariantPath::boundsKey)
                    .ifPresent(key -> wantPath(column.withoutVariantPath(), new PathBounds(key, type, builder)));
        }
        if (rowCounts.isPresent()) {
            wantCounts(columns);
        }
    }

    private void wantPath(ColumnRef variant, PathBounds bounds) {
        want("minValues", variant, (position, text, _) -> bounds.read(position, End.LOW, text));
        want("maxValues", variant, (position, text, _) -> bounds.read(position, End.HIGH, text));
    }

    private void wantCounts(List<ColumnRef> columns) {
        for (int index = 0; index < columns.size(); index++) {
            ColumnRef column = columns.get(index);
            ColumnBounds.Builder builder = builders.get(index);
            want(
                    "nullCount",
                    column,
                    (position, text, _) -> setNullCount(
                            builder,
                            column,
                            position,
                            requireNonNullElse(Longs.tryParse(text), ColumnBounds.UNKNOWN_COUNT)));
        }
        root.children.computeIfAbsent("tightbounds", _ -> new Member()).readers.add((position, text, _) -> {
            if (!text.equals("true") && !text.equals("null")) {
                setWide(position);
            }
        });
    }

    private static ValueReader boundReader(ColumnBounds.Builder builder, ColumnRef column, End end) {
        return (position, text, quoted) -> {
            Object bound = BoundParser.parse(column, text, quoted, end == End.HIGH);
            if (bound instanceof BoundParser.Doubtful(Object widened)) {
                builder.setDoubtful(position);
                bound = widened;
            }
            if (bound != null && end == End.LOW) {
                builder.setMin(position, bound);
            } else if (bound != null) {
                builder.setMax(position, bound);
            }
        };
    }

    private void setWide(int position) {
        builders.forEach(builder -> builder.setWide(position));
    }

    private void want(String section, ColumnRef column, ValueReader reader) {
        Member member = root;
        for (String name : Iterables.concat(List.of(section), column.physicalPath())) {
            member = member.children.computeIfAbsent(name.toLowerCase(ENGLISH), _ -> new Member());
        }
        member.readers.add(reader);
    }

    /** The bounds of each column, in order. What cannot be parsed is unknown. */
    public static List<ColumnBounds> decode(
            List<ColumnRef> columns, ByteStrings statistics, Numbers rowCounts, int count) {
        StatisticsDecoder decoder = new StatisticsDecoder(columns, Optional.of(rowCounts), count);
        for (int position = 0; position < count; position++) {
            if (statistics.length(position) > 0) {
                decoder.decodeFile(
                        statistics.array(), statistics.start(position), statistics.length(position), position);
            }
        }
        return decoder.builders.stream().map(ColumnBounds.Builder::build).toList();
    }

    /**
     * Only the minimums and maximums, so each text is read no further than the last of them.
     *
     * @param statistics gives null for a file that has none
     */
    public static List<ColumnBounds> decodeRanges(List<ColumnRef> columns, IntFunction<Slice> statistics, int count) {
        StatisticsDecoder decoder = new StatisticsDecoder(columns, Optional.empty(), count);
        for (int position = 0; position < count; position++) {
            Slice text = statistics.apply(position);
            if (text != null && text.length() > 0) {
                decoder.decodeFile(text.byteArray(), text.byteArrayOffset(), text.length(), position);
            }
        }
        return decoder.builders.stream().map(ColumnBounds.Builder::build).toList();
    }

    /** The physical number of rows, or {@link #UNKNOWN_ROW_COUNT}. */
    public static long rowCount(String statistics) {
        Matcher leading = LEADING_ROW_COUNT.matcher(statistics);
        if (leading.lookingAt()) {
            return Long.parseLong(statistics, leading.start(1), leading.end(1), 10);
        }
        try (JsonParser parser = LogJson.MAPPER.createParser(statistics)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    if (parser.nextToken() == JsonToken.VALUE_NUMBER_INT && name.equals("numRecords")) {
                        long count = parser.getLongValue();
                        // Throws if the text ends here, where the number may have been cut short.
                        parser.nextToken();
                        return Math.max(UNKNOWN_ROW_COUNT, count);
                    }
                    parser.skipChildren();
                }
            }
            return UNKNOWN_ROW_COUNT;
        } catch (IOException _) {
            return UNKNOWN_ROW_COUNT;
        }
    }

    private void decodeFile(byte[] bytes, int start, int length, int position) {
        json.reset(bytes, start, length);
        valuesLeft = rowCounts.isPresent() ? Integer.MAX_VALUE : 2 * builders.size();
        try {
            decodeValue(root, position);
        } catch (IllegalArgumentException _) {
            // The bounds that were read before the fault stand, and the rest stay unknown.
            setWide(position);
        }
        for (ColumnBounds.Builder builder : builders) {
            builder.forgetContradictions(position);
        }
    }

    private void decodeValue(Member member, int position) {
        byte first = json.peek();
        if (first == '{' && !member.children.isEmpty()) {
            decodeObject(member, position);
        } else if (first == '{' || first == '[' || member.readers.isEmpty()) {
            json.skipValue();
        } else {
            String text = json.readScalar();
            valuesLeft -= member.readers.size();
            for (ValueReader reader : member.readers) {
                reader.read(position, text, first == '"');
            }
        }
    }

    private void decodeObject(Member object, int position) {
        json.accept('{');
        int missing = object.children.size();
        for (int index = 0; missing > 0 && json.peek() == '"'; index++) {
            Member child = object.readName(json, index);
            checkArgument(json.accept(':'), "a name has no value");
            if (child == Member.UNWANTED) {
                json.skipValue();
            } else {
                decodeValue(child, position);
                missing--;
                if (valuesLeft <= 0) {
                    return;
                }
            }
            json.accept(',');
        }
        json.skipRestOfContainer();
    }

    private void setNullCount(ColumnBounds.Builder builder, ColumnRef column, int position, long nulls) {
        DeltaType type = column.type();
        // Some writers take a nested value's count from its Parquet leaf, where an empty list counts as null too.
        // Nor do they agree on a variant that holds a null.
        boolean nested = type instanceof DeltaArray
                || type instanceof DeltaMap
                || type instanceof DeltaStruct
                || type == DeltaPrimitive.VARIANT;
        if (nulls < 0 || (nested && nulls > 0) || column.nullCountShadowed()) {
            return;
        }
        builder.setNullCount(position, nulls);
        if (nulls > 0 && nulls == rowCounts.orElseThrow().get(position)) {
            builder.setAllNull(position);
        }
    }

    private interface ValueReader {
        void read(int position, String text, boolean quoted);
    }

    /** What is wanted of a JSON value, as a tree of lower-case names. */
    private static final class Member {
        private static final Member UNWANTED = new Member();

        private final List<ValueReader> readers = new ArrayList<>();
        private final Map<String, Member> children = new HashMap<>();
        /** The names in the order of the last file, which the next nearly always repeats. */
        private final List<Spelling> lastOrder = new ArrayList<>();

        private static final class Spelling {
            private byte[] quotedName = {'"', '"'};
            private Member member = UNWANTED;
        }

        Member readName(JsonCursor json, int index) {
            boolean known = index < lastOrder.size();
            if (!known) {
                lastOrder.add(new Spelling());
            }
            Spelling spelling = lastOrder.get(index);
            if (!known || !json.accept(spelling.quotedName)) {
                int start = json.position();
                spelling.member = children.getOrDefault(json.readScalar().toLowerCase(ENGLISH), UNWANTED);
                spelling.quotedName = json.bytesSince(start);
            }
            return spelling.member;
        }
    }
}
