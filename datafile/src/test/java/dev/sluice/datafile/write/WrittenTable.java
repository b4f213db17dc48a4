package dev.sluice.datafile.write;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.type.InternalTypeManager.TESTING_TYPE_MANAGER;

import dev.sluice.datafile.memory.WriteMemory;
import dev.sluice.datafile.sort.SortSettings;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.parquet.ParquetSource;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.operator.FlatHashStrategyCompiler;
import io.trino.operator.GroupByHashPageIndexerFactory;
import io.trino.operator.NullSafeHashCompiler;
import io.trino.parquet.Column;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.ParquetTypeUtils;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.reader.MetadataReader;
import io.trino.parquet.reader.ParquetReader;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlock;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.schema.MessageType;
import org.joda.time.DateTimeZone;

/** A table folder to write to, with ways to make pages and to read files back through Trino's Parquet reader. */
final class WrittenTable {
    static final TypeMapping TYPES = new TypeMapping(TESTING_TYPE_MANAGER, 6, false);
    // Tiny row groups, so that statistics are merged across several.
    static final WriterSettings SETTINGS = settings(1 << 30, 100);
    private static final PageIndexerFactory INDEXERS = new GroupByHashPageIndexerFactory(
            new FlatHashStrategyCompiler(TYPES.typeOperators(), new NullSafeHashCompiler(TYPES.typeOperators())));

    private final Path folder;
    private final TableStorage storage;

    WrittenTable(Path folder) {
        this.folder = folder;
        this.storage =
                new TableStorage(new LocalFileSystem(folder), Location.of("local:///table"), Optional.of(folder));
    }

    static WriterSettings settings(long targetFileBytes, int maxOpenPartitions) {
        return new WriterSettings(
                ParquetWriterOptions.builder().setMaxRowGroupRowCount(2).build(),
                CompressionCodec.SNAPPY,
                targetFileBytes,
                100,
                maxOpenPartitions,
                "483");
    }

    static WriterSettings settings(ParquetWriterOptions parquet, CompressionCodec codec) {
        return new WriterSettings(parquet, codec, 1 << 30, 16 << 20, 100, "483");
    }

    /** Columns as SQL declares them. */
    static RowType columns(String declarations) {
        return (RowType) TESTING_TYPE_MANAGER.fromSqlType("row(" + declarations + ")");
    }

    static WriteTarget target(RowType columns, String... partitioning) {
        return target((DeltaStruct) TYPES.toDelta(columns), ColumnMappingMode.NONE, partitioning);
    }

    static WriteTarget target(DeltaStruct struct, ColumnMappingMode mode, String... partitioning) {
        return new WriteTarget(new TableSchema(struct, mode, List.of(partitioning)), Map.of(), Set.of(), false, false);
    }

    static WriteTarget configured(WriteTarget target, Map<String, String> configuration) {
        return new WriteTarget(
                target.schema(),
                configuration,
                target.requiredStatistics(),
                target.materializePartitionColumns(),
                target.shredsVariants());
    }

    /** A row, struct or array. */
    static List<Object> list(Object... values) {
        return Arrays.asList(values);
    }

    static Page page(RowType columns, List<?>... rows) {
        BlockBuilder builder = columns.createBlockBuilder(null, rows.length);
        Arrays.stream(rows).forEach(row -> append(columns, row, builder));
        return new Page(RowBlock.getRowFieldsFromBlock(builder.build()).toArray(Block[]::new));
    }

    private static void append(Type type, Object value, BlockBuilder builder) {
        switch (value) {
            case null -> builder.appendNull();
            case List<?> fields
            when type instanceof RowType row ->
                ((RowBlockBuilder) builder)
                        .buildEntry(builders -> IntStream.range(0, fields.size())
                                .forEach(index -> append(
                                        row.getFields().get(index).getType(), fields.get(index), builders.get(index))));
            case List<?> elements ->
                ((ArrayBlockBuilder) builder)
                        .buildEntry(inner -> elements.forEach(
                                element -> append(((ArrayType) type).getElementType(), element, inner)));
            case Map<?, ?> map ->
                ((MapBlockBuilder) builder)
                        .buildEntry((keys, values) -> map.forEach((key, entry) -> {
                            append(((MapType) type).getKeyType(), key, keys);
                            append(((MapType) type).getValueType(), entry, values);
                        }));
            case BigDecimal decimal
            when type instanceof DecimalType small && small.isShort() ->
                type.writeLong(builder, Decimals.encodeShortScaledValue(decimal, small.getScale()));
            case BigDecimal decimal -> Decimals.writeBigDecimal((DecimalType) type, builder, decimal);
            case Float real -> RealType.REAL.writeFloat(builder, real);
            case LocalDate date -> type.writeLong(builder, date.toEpochDay());
            case String text -> type.writeSlice(builder, utf8Slice(text));
            case Integer number -> type.writeLong(builder, number);
            default -> TypeUtils.writeNativeValue(type, builder, value);
        }
    }

    static long micros(String instant) {
        Instant time = Instant.parse(instant);
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
    }

    static List<List<Object>> values(RowType columns, Page page) {
        return IntStream.range(0, page.getPositionCount())
                .mapToObj(position -> IntStream.range(0, page.getChannelCount())
                        .mapToObj(channel -> columns.getFields()
                                .get(channel)
                                .getType()
                                .getObjectValue(page.getBlock(channel), position))
                        .toList())
                .toList();
    }

    TableWriter writer(WriteTarget target, RowType input, WriterSettings settings) {
        return writer(target, input, settings, new WriteMemory(1 << 30));
    }

    TableWriter writer(WriteTarget target, RowType input, WriterSettings settings, WriteMemory pool) {
        return new TableWriter(
                storage,
                target,
                FileKind.DATA,
                input.getFields().stream().map(RowType.Field::getType).toList(),
                settings,
                new SortSettings(64 << 20, folder, pool),
                INDEXERS,
                TYPES);
    }

    List<AddFile> write(WriteTarget target, RowType input, List<?>... rows) {
        TableWriter writer = writer(target, input, SETTINGS);
        writer.write(page(input, rows));
        return writer.finish();
    }

    Path path(AddFile file) {
        return storage.localPath(storage.resolve(file.path())).orElseThrow();
    }

    FileMetaData footer(AddFile file) throws IOException {
        Slice bytes = wrappedBuffer(Files.readAllBytes(path(file)));
        int length = bytes.getInt(bytes.length() - 8);
        return Util.readFileMetaData(
                bytes.slice(bytes.length() - 8 - length, length).getInput());
    }

    List<List<Object>> read(AddFile file, RowType columns) throws IOException {
        ParquetReaderOptions options = ParquetReaderOptions.defaultOptions();
        ParquetSource source = new ParquetSource(
                storage.fileSystem().newInputFile(storage.resolve(file.path())), file.size(), options);
        ParquetMetadata footer = MetadataReader.readFooter(source, Optional.empty());
        MessageType schema = footer.getFileMetaData().getSchema();
        MessageColumnIO root = ParquetTypeUtils.getColumnIO(schema, schema);
        List<Column> fields = columns.getFields().stream()
                .map(field -> new Column(
                        field.getName().orElseThrow(),
                        ParquetTypeUtils.constructField(
                                        field.getType(),
                                        ParquetTypeUtils.lookupColumnByName(
                                                root, field.getName().orElseThrow()))
                                .orElseThrow()))
                .toList();
        List<RowGroupInfo> rowGroups = new ArrayList<>();
        for (BlockMetadata block : footer.getBlocks()) {
            rowGroups.add(new RowGroupInfo(
                    PrunedBlockMetadata.createPrunedColumnsMetadata(
                            block, source.getId(), ParquetTypeUtils.getDescriptors(schema, schema)),
                    block.fileRowCountOffset(),
                    Optional.empty()));
        }
        List<List<Object>> rows = new ArrayList<>();
        try (ParquetReader reader = new ParquetReader(
                Optional.empty(),
                fields,
                false,
                rowGroups,
                source,
                DateTimeZone.UTC,
                AggregatedMemoryContext.newSimpleAggregatedMemoryContext(),
                options,
                RuntimeException::new,
                Optional.empty(),
                Optional.empty(),
                Optional.empty())) {
            for (SourcePage page = reader.nextPage(); page != null; page = reader.nextPage()) {
                rows.addAll(values(columns, page.getPage()));
            }
        }
        return rows;
    }
}
