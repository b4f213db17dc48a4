package dev.sluice.log.checkpoint.read;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.End;
import dev.sluice.log.bounds.StatisticsDecoder;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.pruning.FileColumn;
import dev.sluice.log.pruning.FileScreen;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaType;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.spi.block.Block;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.schema.PrimitiveType;

/** Holds a screen against a row group, from the cheapest evidence on: its footer, its typed columns, its JSON statistics. */
record ScreenProbe(FileScreen screen) implements RowProbe {
    private static final List<String> PARTITION_TEXTS = List.of("partitionValues");
    private static final List<String> PARTITION_VALUES = List.of("partitionValues_parsed");
    private static final List<String> MINIMUMS = List.of("stats_parsed", "minValues");
    private static final List<String> MAXIMUMS = List.of("stats_parsed", "maxValues");
    private static final List<String> JSON = List.of("stats");
    /** So few are read whole at once, rather than read their statistics twice. */
    private static final int FEW_ROWS = 256;

    @Override
    public BitSet find(CheckpointFile file, BlockMetadata group, Parallel parallel) {
        if (!file.decode(() -> mayMatchFooter(file, group))) {
            return new BitSet();
        }
        Map<FileColumn, ColumnSource> sources = new HashMap<>();
        List<ColumnRef> inJson = new ArrayList<>();
        for (FileColumn column : screen.columns()) {
            Optional<ColumnSource> source = file.decode(() -> source(file, group, column));
            if (source.isPresent()) {
                sources.put(column, source.get());
            } else if (column instanceof FileColumn.Data(ColumnRef data)) {
                inJson.add(data);
            }
        }
        BitSet rows = RowProbe.allRows(group);
        if (!sources.isEmpty()) {
            rows = narrowByColumns(file, group, rows, sources, parallel);
        }
        return inJson.isEmpty() || rows.cardinality() <= FEW_ROWS
                ? rows
                : narrowByJson(file, group, rows, inJson, parallel);
    }

    private BitSet narrowByColumns(
            CheckpointFile file,
            BlockMetadata group,
            BitSet rows,
            Map<FileColumn, ColumnSource> sources,
            Parallel parallel) {
        // A leaf can be in only one channel, and all partition texts share theirs.
        Map<String, AddField> fields = new LinkedHashMap<>();
        sources.values()
                .forEach(source -> source.fields()
                        .forEach(field -> fields.put(field.channel().name(), field)));
        return RowProbe.narrow(file, group, rows, List.copyOf(fields.values()), parallel, (blocks, positions) -> {
            Map<FileColumn, ColumnBounds> bounds = file.decode(() -> ImmutableMap.copyOf(Maps.transformValues(
                    sources,
                    source -> source.bounds(
                            field -> blocks.apply(fields.get(field.channel().name()))))));
            screen.narrow(_ -> bounds, positions);
        });
    }

    private BitSet narrowByJson(
            CheckpointFile file, BlockMetadata group, BitSet rows, List<ColumnRef> columns, Parallel parallel) {
        Optional<AddField> json = hasJson(group) ? AddField.of(file, JSON, VARCHAR) : Optional.empty();
        if (json.isEmpty()) {
            return rows;
        }
        return RowProbe.narrow(file, group, rows, List.of(json.get()), parallel, (blocks, positions) -> {
            Block texts = blocks.apply(json.get());
            List<ColumnBounds> decoded = StatisticsDecoder.decodeRanges(
                    columns,
                    position -> texts.isNull(position) ? null : VARCHAR.getSlice(texts, position),
                    texts.getPositionCount());
            Map<FileColumn, ColumnBounds> bounds = new HashMap<>();
            for (int index = 0; index < columns.size(); index++) {
                bounds.put(new FileColumn.Data(columns.get(index)), decoded.get(index));
            }
            screen.narrow(_ -> bounds, positions);
        });
    }

    private static Optional<ColumnSource> source(CheckpointFile file, BlockMetadata group, FileColumn column) {
        return switch (column) {
            case FileColumn.Partition(ColumnRef partition) ->
                partitionLeaf(group, partition)
                        .filter(leaf -> leaf.slack() == 0)
                        .<ColumnSource>map(leaf -> new ColumnSource.Values(partition.type(), leaf, field(file, leaf)))
                        .or(() -> file.find(AddField.fromRoot(PARTITION_TEXTS))
                                .filter(stored -> JsonColumns.isMap(stored.getType()))
                                .flatMap(_ -> AddField.of(file, PARTITION_TEXTS, JsonColumns.TEXT_MAP))
                                .map(field -> new ColumnSource.Texts(partition, field)));
            case FileColumn.Data(ColumnRef data) ->
                boundLeaf(file, group, MINIMUMS, data)
                        .flatMap(low -> boundLeaf(file, group, MAXIMUMS, data)
                                .map(high -> new ColumnSource.Ranges(
                                        data.type(), low, field(file, low), high, field(file, high))));
            case FileColumn.Attribute _ -> Optional.empty();
        };
    }

    private static AddField field(CheckpointFile file, TypedLeaf leaf) {
        return AddField.of(file, leaf.path(), leaf.type()).orElseThrow();
    }

    private static Optional<TypedLeaf> partitionLeaf(BlockMetadata group, ColumnRef column) {
        return TypedLeaf.of(group, PARTITION_VALUES, column, TypedLeaf.ANY_ZONE_MICROS);
    }

    private static boolean hasJson(BlockMetadata group) {
        return AddField.chunk(group, JSON)
                .filter(chunk -> chunk.getType() == PrimitiveType.PrimitiveTypeName.BINARY
                        && CheckpointFile.countValues(chunk).orElse(1) > 0)
                .isPresent();
    }

    /**
     * Sluice leaves out a bound whose zone is in doubt. Other writers convert times between units and zones on the way,
     * so theirs count only where there is no text, as for a list that is loaded.
     */
    private static Optional<TypedLeaf> boundLeaf(
            CheckpointFile file, BlockMetadata group, List<String> parent, ColumnRef column) {
        boolean isOwn = file.seal().isPresent();
        return TypedLeaf.of(
                        group, parent, column, TypedLeaf.MILLISECOND_MICROS + (isOwn ? 0 : TypedLeaf.ANY_ZONE_MICROS))
                .filter(leaf -> isOwn || leaf.slack() == 0 || !hasJson(group));
    }

    /** The footer's bounds count only for a leaf that every add has a value in. */
    private boolean mayMatchFooter(CheckpointFile file, BlockMetadata group) {
        long adds = AddField.chunk(group, List.of("path")).stream()
                .flatMapToLong(chunk -> CheckpointFile.countValues(chunk).stream())
                .findFirst()
                .orElse(-1);
        Map<FileColumn, ColumnBounds> bounds = new HashMap<>();
        for (FileColumn column : screen.columns()) {
            if (column instanceof FileColumn.Partition(ColumnRef partition)) {
                partitionLeaf(group, partition)
                        .filter(leaf -> leaf.isBoundedInFooter(adds))
                        .ifPresent(leaf -> bounds.put(column, footerValues(partition.type(), leaf)));
            } else if (column instanceof FileColumn.Data(ColumnRef data)) {
                boundLeaf(file, group, MINIMUMS, data)
                        .filter(low -> low.isBoundedInFooter(adds))
                        .ifPresent(low -> boundLeaf(file, group, MAXIMUMS, data)
                                .filter(high -> high.isBoundedInFooter(adds))
                                .ifPresent(high -> bounds.put(column, footerRange(data.type(), low, high))));
            }
        }
        BitSet whole = new BitSet();
        whole.set(0);
        screen.narrow(_ -> bounds, whole);
        return !whole.isEmpty();
    }

    private static ColumnBounds footerValues(DeltaType type, TypedLeaf leaf) {
        ColumnBounds.Builder bounds = ColumnBounds.builder(type, 1);
        if (!leaf.isText()) {
            bounds.setKeys(0, leaf.footerKey(End.LOW), leaf.footerKey(End.HIGH));
            bounds.setNullCount(0, 0);
        } else if (leaf.footerText(End.LOW).length() > 0) {
            // An empty string would be NULL.
            bounds.setMin(0, leaf.footerText(End.LOW));
            bounds.setMax(0, leaf.footerText(End.HIGH));
            bounds.setNullCount(0, 0);
            bounds.forgetContradictions(0);
        }
        return bounds.build();
    }

    /** Both leaves count for both ends, since a writer with another order of values may have put a minimum above its maximum. */
    private static ColumnBounds footerRange(DeltaType type, TypedLeaf low, TypedLeaf high) {
        ColumnBounds.Builder bounds = ColumnBounds.builder(type, 1);
        if (low.isText()) {
            bounds.setMin(0, Comparators.min(low.footerText(End.LOW), high.footerText(End.LOW)));
            bounds.setMax(0, TypedLeaf.aboveAll(Comparators.max(low.footerText(End.HIGH), high.footerText(End.HIGH))));
            bounds.forgetContradictions(0);
        } else {
            bounds.setKeys(
                    0,
                    Math.min(low.footerKey(End.LOW), high.footerKey(End.LOW)),
                    Math.max(low.footerKey(End.HIGH), high.footerKey(End.HIGH)));
        }
        return bounds.build();
    }
}
