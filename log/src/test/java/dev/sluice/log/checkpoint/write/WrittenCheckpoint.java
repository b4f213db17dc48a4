package dev.sluice.log.checkpoint.write;

import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.type.InternalTypeManager.TESTING_TYPE_MANAGER;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.parquet.ParquetSource;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryInputFile;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.Column;
import io.trino.parquet.Field;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.ParquetTypeUtils;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.reader.MetadataReader;
import io.trino.parquet.reader.ParquetReader;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.schema.MessageType;
import org.joda.time.DateTimeZone;

/** A checkpoint file, read back through Trino's Parquet reader. */
record WrittenCheckpoint(Slice bytes) {
    static final TypeMapping TYPES = new TypeMapping(TESTING_TYPE_MANAGER, 6, false);

    static WrittenCheckpoint of(
            TableSchema schema,
            Map<String, String> configuration,
            boolean structByDefault,
            List<? extends Action> actions)
            throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        try (CheckpointFileWriter writer = new CheckpointFileWriter(
                output, FileSeal.UNNAMED, schema, configuration, UnknownFields.NONE, structByDefault, TYPES, "483")) {
            for (Action action : actions) {
                writer.write(action);
            }
        }
        return new WrittenCheckpoint(wrappedBuffer(output.toByteArray()));
    }

    /** A table with columns as SQL declares them. */
    static TableSchema schema(String columns, String... partitioning) {
        return new TableSchema(
                (DeltaStruct) TYPES.toDelta(TESTING_TYPE_MANAGER.fromSqlType("row(" + columns + ")")),
                ColumnMappingMode.NONE,
                List.of(partitioning));
    }

    FileMetaData footer() throws IOException {
        int length = bytes.getInt(bytes.length() - 8);
        return Util.readFileMetaData(
                bytes.slice(bytes.length() - 8 - length, length).getInput());
    }

    List<String> leafPaths() throws IOException {
        return footer().getRow_groups().getFirst().getColumns().stream()
                .map(column -> String.join(".", column.getMeta_data().getPath_in_schema()))
                .toList();
    }

    /** Each row's value of a column, with the fields that the SQL type asks for, as text. */
    List<String> read(String column, String sqlType) throws IOException {
        Type type = TESTING_TYPE_MANAGER.fromSqlType(sqlType);
        ParquetReaderOptions options = ParquetReaderOptions.defaultOptions();
        ParquetSource source = new ParquetSource(
                new MemoryInputFile(Location.of("memory:///checkpoint"), bytes), bytes.length(), options);
        ParquetMetadata footer = MetadataReader.readFooter(source, Optional.empty());
        MessageType schema = footer.getFileMetaData().getSchema();
        Field field = ParquetTypeUtils.constructField(
                        type, ParquetTypeUtils.lookupColumnByName(ParquetTypeUtils.getColumnIO(schema, schema), column))
                .orElseThrow();
        List<RowGroupInfo> rowGroups = new ArrayList<>();
        for (BlockMetadata block : footer.getBlocks()) {
            rowGroups.add(new RowGroupInfo(
                    PrunedBlockMetadata.createPrunedColumnsMetadata(
                            block, source.getId(), ParquetTypeUtils.getDescriptors(schema, schema)),
                    block.fileRowCountOffset(),
                    Optional.empty()));
        }
        List<String> values = new ArrayList<>();
        try (ParquetReader reader = new ParquetReader(
                Optional.empty(),
                List.of(new Column(column, field)),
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
                for (int position = 0; position < page.getPositionCount(); position++) {
                    values.add(String.valueOf(type.getObjectValue(page.getBlock(0), position)));
                }
            }
        }
        return values;
    }
}
