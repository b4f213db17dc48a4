package dev.sluice.datafile.text.json;

import static io.trino.spi.type.VariantType.VARIANT;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import dev.sluice.datafile.text.format.TextColumn;
import dev.sluice.datafile.text.format.TextFormat;
import dev.sluice.datafile.text.format.TextRequest;
import dev.sluice.datafile.text.scan.Misfits;
import dev.sluice.datafile.text.value.Misfit;
import dev.sluice.datafile.text.value.NullValues;
import dev.sluice.datafile.text.value.ScalarWriter;
import dev.sluice.datafile.text.value.TextValues;
import dev.sluice.datafile.text.value.ValueRules;
import dev.sluice.datafile.variant.JsonVariants;
import io.trino.plugin.base.util.JsonTypeUtil;
import io.trino.spi.TrinoException;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.StandardTypes;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import io.trino.spi.type.VariantType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the reader for each type. */
public final class JsonValues {
    private final TextFormat format;
    private final TextRequest request;
    private final Misfits misfits;
    private final NullValues nulls;
    /** The column whose CSV fields hold the JSON, or null if it is a whole record. */
    private final @Nullable String cellColumn;

    JsonValues(TextFormat format, TextRequest request, Misfits misfits) {
        this(format, request, misfits, null);
    }

    private JsonValues(TextFormat format, TextRequest request, Misfits misfits, @Nullable String cellColumn) {
        this.format = format;
        this.request = request;
        this.misfits = misfits;
        this.nulls = new NullValues(format.options());
        this.cellColumn = cellColumn;
    }

    /** Whether the values of a type are written as JSON even in a CSV file. */
    public static boolean isNested(Type type) {
        return type instanceof RowType || type instanceof ArrayType || type instanceof MapType || isDocument(type);
    }

    private static boolean isDocument(Type type) {
        return type instanceof VariantType || type.getBaseName().equals(StandardTypes.JSON);
    }

    /** Reads text that holds one JSON value. */
    public static ScalarWriter cells(TextColumn column, TextFormat format, TextRequest request, Misfits misfits) {
        ValueReader reader = new JsonValues(format, request, misfits, column.name())
                .reader(column.type(), column.name(), TextFormat.path(TextFormat.ROOT, column.name()));
        return (text, from, to, output) -> {
            try (JsonParser parser = JsonText.FACTORY.createParser(text, from, to - from)) {
                if (JsonText.countValues(text, from, to) != 1) {
                    return Misfit.WRONG_TYPE;
                }
                parser.nextToken();
                reader.readNullable(parser, output);
                return null;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    ObjectReader record() {
        return new ObjectReader(
                request.columns().stream().map(TextColumn::name).toList(),
                request.columns().stream()
                        .map(column ->
                                reader(column.type(), column.name(), TextFormat.path(TextFormat.ROOT, column.name())))
                        .toList(),
                request.skipped(),
                misfits,
                this::place);
    }

    private ValueReader reader(Type type, String column, String path) {
        Target target = new Target(type, column, ValueRules.of(format, TextFormat.JSON_DIALECT, path, request.zone()));
        return switch (type) {
            case RowType row -> rows(row, target, path);
            case ArrayType array -> arrays(array, target, path);
            case MapType map -> maps(map, target, path);
            default -> isDocument(type) ? documents(target) : scalars(target);
        };
    }

    private record Target(Type type, String column, ValueRules rules) {}

    private ValueReader scalars(Target target) {
        ScalarWriter strings = TextValues.writer(target.type(), target.rules());
        ScalarWriter literals = TextValues.writer(target.type(), target.rules().withDecimalPoint());
        boolean isText = target.type() instanceof VarcharType;
        boolean onlyStrings = (isText && target.rules().exact()) || target.type() instanceof VarbinaryType;
        return (parser, output) -> {
            JsonToken token = parser.currentToken();
            if ((onlyStrings && token != JsonToken.VALUE_STRING) || (token.isStructStart() && !isText)) {
                reject(parser, target, Misfit.WRONG_TYPE, output);
                return;
            }
            if (token.isStructStart()) {
                String json = JsonText.copy(parser);
                Misfit misfit = strings.write(json.toCharArray(), 0, json.length(), output);
                if (misfit != null) {
                    reject(place(parser), json, json, target, misfit);
                    output.appendNull();
                }
                return;
            }
            char[] text = parser.getTextCharacters();
            int from = parser.getTextOffset();
            int to = from + parser.getTextLength();
            if (token == JsonToken.VALUE_STRING && nulls.contains(text, from, to)) {
                output.appendNull();
                return;
            }
            Misfit misfit = (token == JsonToken.VALUE_STRING ? strings : literals).write(text, from, to, output);
            if (misfit != null) {
                reject(parser, target, misfit, output);
            }
        };
    }

    private ValueReader documents(Target target) {
        return (parser, output) -> {
            String json = JsonText.copy(parser);
            try {
                if (target.type() instanceof VariantType) {
                    VARIANT.writeObject(output, JsonVariants.parse(target.column(), Misfits.toUtf8(json)));
                } else {
                    target.type().writeSlice(output, JsonTypeUtil.jsonParse(Misfits.toUtf8(json)));
                }
            } catch (TrinoException _) {
                reject(place(parser), json, json, target, Misfit.LOSSY);
                output.appendNull();
            }
        };
    }

    private ValueReader rows(RowType type, Target target, String path) {
        List<String> names = type.getFields().stream()
                .map(field -> field.getName().orElse(""))
                .toList();
        List<ValueReader> fields = IntStream.range(0, names.size())
                .mapToObj(index -> reader(
                        type.getFields().get(index).getType(),
                        target.column(),
                        TextFormat.path(path, names.get(index))))
                .toList();
        ObjectReader object = new ObjectReader(names, fields, Set.of(), misfits, this::place);
        return startingWith(
                JsonToken.START_OBJECT,
                target,
                (parser, output) ->
                        ((RowBlockBuilder) output).buildEntry(outputs -> object.read(parser, outputs, _ -> {})));
    }

    private ValueReader arrays(ArrayType type, Target target, String path) {
        ValueReader element = reader(type.getElementType(), target.column(), path);
        int width = width(type.getElementType());
        return startingWith(
                JsonToken.START_ARRAY,
                target,
                (parser, output) -> ((ArrayBlockBuilder) output).buildEntry(elements -> {
                    while (parser.nextToken() != JsonToken.END_ARRAY) {
                        misfits.countValues(width);
                        element.readNullable(parser, elements);
                    }
                }));
    }

    private ValueReader maps(MapType type, Target target, String path) {
        Type keyType = type.getKeyType();
        Target keyTarget = new Target(keyType, target.column(), target.rules());
        ScalarWriter key = TextValues.writer(keyType, target.rules());
        ValueReader value = reader(type.getValueType(), target.column(), path);
        int width = 1 + width(type.getValueType());
        return startingWith(
                JsonToken.START_OBJECT,
                target,
                (parser, output) -> ((MapBlockBuilder) output).buildEntry((keys, values) -> {
                    Set<Object> seen = new HashSet<>();
                    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                        parser.nextToken();
                        misfits.countValues(width);
                        // Two spellings can be one key, such as 1 and 01.
                        BlockBuilder one = keyType.createBlockBuilder(null, 1);
                        Misfit misfit = key.write(name.toCharArray(), 0, name.length(), one);
                        if (misfit != null) {
                            reject(place(parser), name, JsonText.copy(parser), keyTarget, misfit);
                        } else if (seen.add(keyType.getObjectValue(one.build(), 0))) {
                            keys.append(one.buildValueBlock(), 0);
                            value.readNullable(parser, values);
                        } else {
                            misfits.repeated(place(parser), JsonText.copy(parser));
                        }
                    }
                }));
    }

    private ValueReader startingWith(JsonToken start, Target target, ValueReader reader) {
        return (parser, output) -> {
            if (parser.hasToken(start)) {
                reader.read(parser, output);
            } else if (parser.hasToken(JsonToken.VALUE_STRING)
                    && nulls.contains(parser.getText().toCharArray(), 0, parser.getTextLength())) {
                output.appendNull();
            } else {
                reject(parser, target, Misfit.WRONG_TYPE, output);
            }
        };
    }

    /** How many positions one value of a type takes at least. */
    private static int width(Type type) {
        return type instanceof RowType row
                ? 1
                        + row.getFields().stream()
                                .mapToInt(field -> width(field.getType()))
                                .sum()
                : 1;
    }

    private void reject(JsonParser parser, Target target, Misfit misfit, BlockBuilder output) throws IOException {
        String json = JsonText.copy(parser);
        reject(place(parser), parser.hasToken(JsonToken.VALUE_STRING) ? parser.getText() : json, json, target, misfit);
        output.appendNull();
    }

    private void reject(String place, String shown, String json, Target target, Misfit misfit) {
        misfits.value(
                place,
                json,
                () -> misfit.explain(
                        shown,
                        target.column(),
                        place,
                        target.type(),
                        target.rules().exact()));
    }

    /** The way to the value that starts or ends at the current token, as in {@code items[2].price}. */
    private String place(JsonParser parser) {
        JsonStreamContext context = parser.getParsingContext();
        StringBuilder place = new StringBuilder();
        for (context = parser.currentToken().isStructStart() ? context.getParent() : context;
                !context.inRoot();
                context = context.getParent()) {
            if (context.inObject()) {
                place.insert(0, "." + context.getCurrentName());
            } else if (cellColumn != null || !context.getParent().inRoot()) {
                place.insert(0, "[" + (context.getCurrentIndex() + 1) + "]");
            }
        }
        return cellColumn == null ? place.substring(1) : cellColumn + place;
    }
}
