package dev.sluice.datafile.text;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.datafile.text.format.TextColumn;
import dev.sluice.datafile.text.format.TextKind;
import dev.sluice.datafile.text.format.TextOptions;
import dev.sluice.datafile.text.format.TextRange;
import dev.sluice.datafile.text.format.TextRequest;
import dev.sluice.datafile.text.format.TextSchema;
import dev.sluice.log.concurrent.Parallel;
import io.airlift.slice.Slices;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryInputFile;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import io.trino.spi.variant.Variant;
import io.trino.type.JsonType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Reads files in memory as a query would: it infers, cuts and reads. */
final class Texts {
    private final List<TextFile> files = new ArrayList<>();
    private final Map<String, String> arguments = new HashMap<>();
    private Optional<List<String>> nullValues = Optional.empty();
    private List<TextColumn> declared = List.of();
    private List<TextColumn> target = List.of();
    private Map<String, IntFunction<Block>> absent = Map.of();
    private boolean rescue;
    private boolean ignoreUnknown;
    private long stride = Long.MAX_VALUE;
    private int filledRanges;

    static Texts csv(String text) {
        return new Texts().file("a.csv", text);
    }

    static Texts json(String text) {
        return new Texts().file("a.json", text);
    }

    static TextColumn column(String name, Type type) {
        return new TextColumn(name, type);
    }

    Texts file(String name, String text) {
        return file(name, text.getBytes(UTF_8));
    }

    Texts file(String name, byte[] bytes) {
        files.add(new TextFile(
                new MemoryInputFile(Location.of("memory:///" + name), Slices.wrappedBuffer(bytes)),
                TextKind.ofFileName(name).orElseThrow()));
        return this;
    }

    Texts with(String argument, String value) {
        arguments.put(argument, value);
        return this;
    }

    Texts nulls(String... values) {
        nullValues = Optional.of(List.of(values));
        return this;
    }

    Texts declared(TextColumn... columns) {
        declared = List.of(columns);
        return this;
    }

    /** Reads with the table's types, as a load without merge_schema does. */
    Texts into(TextColumn... columns) {
        target = List.of(columns);
        return this;
    }

    Texts withDefault(String column, long value) {
        absent = Map.of(column, count -> RunLengthEncodedBlock.create(BIGINT, value, count));
        return this;
    }

    Texts rescuing() {
        rescue = true;
        return this;
    }

    Texts ignoringUnknown() {
        ignoreUnknown = true;
        return this;
    }

    Texts cutEvery(long bytes) {
        stride = bytes;
        return this;
    }

    TextOptions options() {
        return new TextOptions(
                argument("separator"),
                argument("header").map(Boolean::parseBoolean),
                argument("skip_rows").stream().mapToLong(Long::parseLong).findAny(),
                argument("encoding"),
                nullValues,
                argument("decimal_mark"),
                argument("date_format"),
                argument("timestamp_format"));
    }

    private Optional<String> argument(String name) {
        return Optional.ofNullable(arguments.get(name));
    }

    private TextInference inference() {
        return new TextInference(
                options(),
                declared,
                target,
                Set.of(),
                JsonType.JSON,
                rescue,
                new Parallel(Thread::startVirtualThread, 4));
    }

    TextSchema schema() {
        return inference().infer(files);
    }

    TextSchema schemaOfAll() {
        return inference().inferFromAll(files);
    }

    List<List<String>> namesOfEachFile() {
        return files.stream()
                .map(file -> file.columnNames(schema().format()).orElse(List.of()))
                .toList();
    }

    String columns() {
        return schema().columns().stream()
                .map(column ->
                        column.name() + " " + column.type().getDisplayName().replace("\"", ""))
                .collect(joining(", "));
    }

    List<List<Object>> rows() {
        TextSchema schema =
                target.isEmpty() ? schema() : new TextSchema(target, inference().formatOf(files));
        TextRequest request =
                new TextRequest(schema.columns(), Set.of(), ignoreUnknown, rescue, ZoneId.of("Europe/Paris"), absent);
        List<List<Object>> rows = new ArrayList<>();
        filledRanges = 0;
        for (TextFile file : files) {
            for (TextRange range : file.ranges(options(), stride)) {
                int before = rows.size();
                try (ConnectorPageSource pages = file.open(schema.format(), range, request, _ -> {})) {
                    while (!pages.isFinished()) {
                        addRows(pages.getNextSourcePage(), request, rows);
                    }
                    assertThat(pages.getCompletedBytes()).isEqualTo(range.length());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                filledRanges += rows.size() > before ? 1 : 0;
            }
        }
        return rows;
    }

    private static void addRows(@Nullable SourcePage page, TextRequest request, List<List<Object>> rows) {
        for (int position = 0; page != null && position < page.getPositionCount(); position++) {
            List<Object> row = new ArrayList<>();
            for (int channel = 0; channel < page.getChannelCount(); channel++) {
                Type type = channel < request.columns().size()
                        ? request.columns().get(channel).type()
                        : VARCHAR;
                Object value = type.getObjectValue(page.getBlock(channel), position);
                row.add(value instanceof Variant variant ? variant.toObject() : value);
            }
            rows.add(row);
        }
    }

    /** How many ranges of the last reading had rows. */
    int filledRanges() {
        return filledRanges;
    }

    void gives(String columns, String rows) {
        assertThat(columns()).isEqualTo(columns);
        gives(rows);
    }

    void gives(String rows) {
        assertThat(rows().stream().map(Object::toString).collect(joining(" "))).isEqualTo(rows);
    }

    void fails(String... parts) {
        assertThatThrownBy(this::rows).isInstanceOf(TrinoException.class).hasMessageContainingAll(parts);
    }
}
