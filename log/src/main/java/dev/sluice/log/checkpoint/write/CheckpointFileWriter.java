package dev.sluice.log.checkpoint.write;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.CheckpointMetadata;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.action.Sidecar;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.parquet.ParquetLayout;
import dev.sluice.log.parquet.ParquetSchemas;
import dev.sluice.log.parquet.ParquetSchemas.FileSchema;
import dev.sluice.log.parquet.SealedParquetWriter;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import io.airlift.units.DataSize;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.parquet.format.CompressionCodec;

/** Streams actions into one Parquet checkpoint file. Choosing the actions and publishing the file are the caller's. */
public final class CheckpointFileWriter implements Closeable {
    private static final ParquetWriterOptions OPTIONS = ParquetWriterOptions.builder()
            .setMaxBlockSize(DataSize.of(32, DataSize.Unit.MEGABYTE))
            // Paths and statistics compress well, but a reader decodes a row group at a time.
            .setMaxRowGroupRowCount(100_000)
            // Every engine must read a checkpoint, and not all know this encoding.
            .setUseDeltaLengthByteArrayEncoding(false)
            .build();

    private final OutputStream output;
    private final AddRows addRows;
    private final List<DeltaField> columns;
    private final List<BiConsumer<JsonNode, BlockBuilder>> appenders;
    private final List<Type> types;
    private final PageBuilder page;
    private final SealedParquetWriter parquet;
    private boolean usable = true;

    /** Takes over the stream, and closes it when closed. */
    public CheckpointFileWriter(
            OutputStream output,
            FileSeal seal,
            TableSchema schema,
            Map<String, String> configuration,
            UnknownFields unknownFields,
            boolean structStatisticsByDefault,
            TypeMapping types,
            String trinoVersion) {
        TypeOperators operators = types.typeOperators();
        this.output = output;
        this.addRows = new AddRows(schema, configuration, structStatisticsByDefault);
        DeltaStruct row = CheckpointSchema.of(addRows.fields(), unknownFields);
        this.columns = row.fields();
        this.appenders = columns.stream()
                .map(column -> JsonBlocks.appender(column.type(), operators))
                .toList();
        this.types = columns.stream()
                .map(column -> ParquetSchemas.storageType(column.type(), operators))
                .toList();
        this.page = new PageBuilder(this.types);
        FileSchema file = ParquetSchemas.fileSchema(row, ColumnMappingMode.NONE, operators);
        this.parquet = new SealedParquetWriter(
                output, new ParquetLayout(file, OPTIONS, Set.of(), CompressionCodec.SNAPPY, trinoVersion), seal);
    }

    /** Adds a row. After a failure the file gets no footer, so that it cannot pass for a complete checkpoint. */
    public void write(Action action) throws IOException {
        checkState(usable, "The checkpoint writer has failed or is closed");
        usable = false;
        append(action, page);
        if (page.isFull()) {
            flush();
        }
        usable = true;
    }

    /** The rows of some files, for {@link #writeRows}. Any number of threads can make them at once. */
    public List<Page> toRows(List<AddFile> files) {
        List<Page> pages = new ArrayList<>();
        PageBuilder rows = new PageBuilder(types);
        for (AddFile file : files) {
            if (rows.isFull()) {
                pages.add(rows.build());
                rows.reset();
            }
            append(file, rows);
        }
        pages.add(rows.build());
        return pages;
    }

    public void writeRows(List<Page> rows) throws IOException {
        afterFlush(rows, false);
    }

    /** Readers skip whole row groups, so files that they seldom want together belong in different ones. */
    public void endRowGroup() throws IOException {
        afterFlush(List.of(), true);
    }

    private void afterFlush(List<Page> rows, boolean endRowGroup) throws IOException {
        checkState(usable, "The checkpoint writer has failed or is closed");
        usable = false;
        flush();
        for (Page part : rows) {
            parquet.write(part);
        }
        if (endRowGroup) {
            parquet.endRowGroup();
        }
        usable = true;
    }

    private void append(Action action, PageBuilder rows) {
        ObjectNode row = toRow(action);
        rows.declarePosition();
        for (int channel = 0; channel < columns.size(); channel++) {
            appenders.get(channel).accept(row.get(columns.get(channel).name()), rows.getBlockBuilder(channel));
        }
    }

    private ObjectNode toRow(Action action) {
        ObjectNode row = ActionWriter.toJson(action);
        switch (action) {
            case AddFile file ->
                addRows.complete(
                        file, row.withObjectProperty(ActionKind.ADD.logName()).put("dataChange", false));
            case RemoveFile _ -> {
                ObjectNode tombstone =
                        row.withObjectProperty(ActionKind.REMOVE.logName()).put("dataChange", false);
                // A missing value is null too. With a null here, delta-rs could not write the next checkpoint.
                if (tombstone.get("partitionValues") instanceof ObjectNode values) {
                    values.removeNulls();
                }
            }
            case Metadata _, Protocol _, SetTransaction _, DomainMetadata _, CheckpointMetadata _ -> {}
            case ChangeFile _, CommitInfo _, Sidecar _ ->
                throw new IllegalArgumentException("Not an action for this checkpoint: " + action);
        }
        return row;
    }

    private void flush() throws IOException {
        parquet.write(page.build());
        page.reset();
    }

    @Override
    public void close() throws IOException {
        try (output) {
            if (usable) {
                usable = false;
                flush();
                parquet.finish();
            }
        }
    }
}
