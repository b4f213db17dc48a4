package dev.sluice.datafile.rules;

import dev.sluice.datafile.read.ConstantColumns;
import dev.sluice.datafile.read.DataFileRange;
import dev.sluice.datafile.read.FilePages;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.expression.SparkExpression;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.Page;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Checks the rows that a table already has against a new condition. */
public final class ConditionScan {
    private final TableStorage storage;
    private final TableSchema schema;
    private final SparkExpression condition;
    private final List<DeltaField> columns;
    private final List<Type> columnTypes;
    private final FilePages pages;
    private final long nowMillis = System.currentTimeMillis();

    /** Refuses a condition that cannot be evaluated. */
    public ConditionScan(
            TableStorage storage,
            TableSchema schema,
            RowRules.Condition declared,
            TypeMapping types,
            ParquetReaderOptions options) {
        this.storage = storage;
        this.schema = schema;
        // Against only the columns that it uses, which are then the channels of the pages.
        this.columns = declared.compile(schema.struct()).columns().stream()
                .map(schema.struct().fields()::get)
                .toList();
        this.condition = declared.compile(new DeltaStruct(columns));
        TypeMapping exact = types.exact();
        this.columnTypes =
                columns.stream().map(column -> exact.toTrino(column.type())).toList();
        List<ColumnRef> stored = columns.stream()
                .filter(column -> !schema.isPartitionColumn(column))
                .map(schema::ref)
                .toList();
        ReadRequest request = ReadRequest.of(schema.mappingMode(), stored, exact, options);
        this.pages = new FilePages(storage.fileSystem(), request, MemoryContext.NO_LIMIT);
    }

    /** Returns how many live rows the file has. Stops early once it is told to. */
    public long check(AddFile file, BooleanSupplier stopped) {
        AtomicLong rows = new AtomicLong();
        pages.forEach(DataFileRange.of(storage, file), stopped, page -> {
            Page whole = ConstantColumns.ofPartition(
                            schema, columns, pages.request().types(), file.partitionValues(), file.path())
                    .fill(page.getPositionCount(), page::getBlock);
            new PageRows(columns, columnTypes, whole, nowMillis, schema.zone()).require(condition);
            rows.addAndGet(page.getPositionCount());
        });
        return rows.get();
    }
}
