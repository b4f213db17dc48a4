package dev.sluice.plugin.read.systemtable;

import static io.airlift.slice.Slices.utf8Slice;

import dev.sluice.log.concurrent.Pipe;
import dev.sluice.log.schema.StoredValues;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Turns plain values into pages: native values, strings, lists for rows, maps, and optionals or null for NULL. */
public final class Rows {
    private static final int PAGES_AHEAD = 4;

    private final List<Type> types;
    private final Consumer<Page> output;
    private final PageBuilder page;

    Rows(List<Type> types, Consumer<Page> output) {
        this.types = types;
        this.output = output;
        this.page = new PageBuilder(types);
    }

    synchronized void add(List<?> row) {
        page.declarePosition();
        for (int channel = 0; channel < types.size(); channel++) {
            write(types.get(channel), page.getBlockBuilder(channel), row.get(channel));
        }
        if (page.isFull()) {
            flush();
        }
    }

    synchronized void flush() {
        if (!page.isEmpty()) {
            Page full = page.build();
            page.reset();
            output.accept(full);
        }
    }

    private static void write(Type type, BlockBuilder block, @Nullable Object value) {
        switch (value) {
            case null -> block.appendNull();
            case Optional<?> optional -> write(type, block, optional.orElse(null));
            case OptionalLong number -> write(type, block, number.isPresent() ? number.getAsLong() : null);
            case String text -> type.writeSlice(block, utf8Slice(text));
            case List<?> fields ->
                ((RowBlockBuilder) block).buildEntry(builders -> {
                    for (int field = 0; field < fields.size(); field++) {
                        write(((RowType) type).getFieldTypes().get(field), builders.get(field), fields.get(field));
                    }
                });
            case Map<?, ?> map ->
                ((MapBlockBuilder) block)
                        .buildEntry((keys, values) -> map.forEach((key, member) -> {
                            write(((MapType) type).getKeyType(), keys, key);
                            write(((MapType) type).getValueType(), values, member);
                        }));
            default -> TypeUtils.writeNativeValue(type, block, StoredValues.toTrino(type, value));
        }
    }

    /** A time as the stored value that {@link #add} takes; empty where a writer recorded nonsense. */
    public static Optional<Long> time(long epochMillis) {
        return Math.abs(epochMillis) < 1L << 50 ? Optional.of(epochMillis * 1000) : Optional.empty();
    }

    /** The rows that a job passes on from any of its threads, as it goes. */
    public static ConnectorPageSource stream(
            List<ColumnMetadata> columns, Executor executor, Consumer<Consumer<List<?>>> job) {
        return new PipedPageSource(Pipe.start(executor, PAGES_AHEAD, output -> {
            Rows rows = new Rows(columns.stream().map(ColumnMetadata::getType).toList(), output);
            job.accept(rows::add);
            rows.flush();
        }));
    }
}
