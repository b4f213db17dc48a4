package dev.sluice.log.checkpoint.read;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.End;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.PartitionValues;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlMap;
import jakarta.annotation.Nullable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Where a row group has a column's bounds for each of its rows. */
sealed interface ColumnSource {
    List<AddField> fields();

    ColumnBounds bounds(Function<AddField, Block> blocks);

    /** Typed partition values. A null says nothing, since a writer may have failed to parse the text. */
    record Values(DeltaType type, TypedLeaf leaf, AddField field) implements ColumnSource {
        @Override
        public List<AddField> fields() {
            return List.of(field);
        }

        @Override
        public ColumnBounds bounds(Function<AddField, Block> blocks) {
            Block values = blocks.apply(field);
            int count = values.getPositionCount();
            ColumnBounds.Builder bounds = ColumnBounds.builder(type, count);
            boolean isText = leaf.isText();
            for (int position = 0; position < count; position++) {
                if (values.isNull(position)) {
                    continue;
                }
                if (!isText) {
                    long key = leaf.key(values, position, End.LOW);
                    bounds.setKeys(position, key, key == Long.MIN_VALUE ? Long.MAX_VALUE : key);
                    bounds.setNullCount(position, 0);
                } else if (VARCHAR.getSlice(values, position).length() > 0) {
                    setValue(bounds, position, VARCHAR.getSlice(values, position));
                }
            }
            return bounds.build();
        }
    }

    /** Partition values as text. One that is absent or cannot be parsed is left for the whole action to explain. */
    record Texts(ColumnRef column, AddField field) implements ColumnSource {
        @Override
        public List<AddField> fields() {
            return List.of(field);
        }

        @Override
        public ColumnBounds bounds(Function<AddField, Block> blocks) {
            Block maps = blocks.apply(field);
            Slice key = utf8Slice(column.physicalPath().getFirst());
            ColumnBounds.Builder bounds = ColumnBounds.builder(column.type(), maps.getPositionCount());
            Map<Slice, Optional<Object>> parsed = new HashMap<>();
            for (int position = 0; position < maps.getPositionCount(); position++) {
                Slice text = maps.isNull(position) ? null : find(JsonColumns.TEXT_MAP.getObject(maps, position), key);
                if (text != null && text.length() == 0) {
                    bounds.setAllNull(position);
                } else if (text != null) {
                    Optional<Object> value = parsed.computeIfAbsent(text, this::parse);
                    if (value.isPresent()) {
                        setValue(bounds, position, value.get());
                    }
                }
            }
            return bounds.build();
        }

        /** Empty text for NULL. Of two entries with one key, the last counts. */
        private static @Nullable Slice find(SqlMap map, Slice key) {
            for (int entry = map.getRawOffset() + map.getSize() - 1; entry >= map.getRawOffset(); entry--) {
                if (VARCHAR.getSlice(map.getRawKeyBlock(), entry).equals(key)) {
                    Block values = map.getRawValueBlock();
                    return values.isNull(entry) ? Slices.EMPTY_SLICE : VARCHAR.getSlice(values, entry);
                }
            }
            return null;
        }

        private Optional<Object> parse(Slice text) {
            try {
                return Optional.ofNullable(PartitionValues.parse(column.type(), text.toStringUtf8(), column.zone()));
            } catch (TrinoException _) {
                return Optional.empty();
            }
        }
    }

    /** Typed minimums and maximums. */
    record Ranges(DeltaType type, TypedLeaf low, AddField lowField, TypedLeaf high, AddField highField)
            implements ColumnSource {
        @Override
        public List<AddField> fields() {
            return List.of(lowField, highField);
        }

        @Override
        public ColumnBounds bounds(Function<AddField, Block> blocks) {
            Block lows = blocks.apply(lowField);
            Block highs = blocks.apply(highField);
            ColumnBounds.Builder bounds = ColumnBounds.builder(type, lows.getPositionCount());
            boolean isText = low.isText();
            for (int position = 0; position < lows.getPositionCount(); position++) {
                if (!isText) {
                    bounds.setKeys(position, low.key(lows, position, End.LOW), high.key(highs, position, End.HIGH));
                    continue;
                }
                if (!lows.isNull(position)) {
                    bounds.setMin(position, TypedLeaf.textBound(VARCHAR.getSlice(lows, position), End.LOW));
                }
                if (!highs.isNull(position)) {
                    bounds.setMax(position, TypedLeaf.textBound(VARCHAR.getSlice(highs, position), End.HIGH));
                }
                bounds.forgetContradictions(position);
            }
            return bounds.build();
        }
    }

    private static void setValue(ColumnBounds.Builder bounds, int position, Object value) {
        bounds.setMin(position, value);
        bounds.setMax(position, value);
        bounds.setNullCount(position, 0);
    }
}
