package dev.sluice.benchmark.table;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.RowType.field;
import static io.trino.spi.type.RowType.rowType;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import java.util.ArrayList;
import java.util.List;

/** The columns of a classic checkpoint. */
final class CheckpointSchema {
    private static final Type TEXT_MAP = new MapType(VARCHAR, VARCHAR, new TypeOperators());

    private CheckpointSchema() {}

    static RowType of(List<Column> columns, List<Column> partitionColumns, StatisticsFormat format) {
        RowType.Field statistics =
                format == StatisticsFormat.JSON ? field("stats", VARCHAR) : field("stats_parsed", statistics(columns));
        List<RowType.Field> add = new ArrayList<>(List.of(
                field("path", VARCHAR),
                field("partitionValues", TEXT_MAP),
                field("size", BIGINT),
                field("modificationTime", BIGINT),
                field("dataChange", BOOLEAN),
                field("tags", TEXT_MAP),
                statistics));
        if (!partitionColumns.isEmpty()) {
            add.add(field("partitionValues_parsed", dataRow(partitionColumns)));
        }
        return rowType(
                field("txn", rowType(field("appId", VARCHAR), field("version", BIGINT), field("lastUpdated", BIGINT))),
                field("add", RowType.from(add)),
                field(
                        "remove",
                        rowType(
                                field("path", VARCHAR),
                                field("deletionTimestamp", BIGINT),
                                field("dataChange", BOOLEAN))),
                field(
                        "metaData",
                        rowType(
                                field("id", VARCHAR),
                                field("name", VARCHAR),
                                field("description", VARCHAR),
                                field("format", rowType(field("provider", VARCHAR), field("options", TEXT_MAP))),
                                field("schemaString", VARCHAR),
                                field("partitionColumns", new ArrayType(VARCHAR)),
                                field("configuration", TEXT_MAP),
                                field("createdTime", BIGINT))),
                field("protocol", rowType(field("minReaderVersion", INTEGER), field("minWriterVersion", INTEGER))));
    }

    static RowType dataRow(List<Column> columns) {
        return RowType.from(columns.stream()
                .map(column -> field(column.name(), column.type().trinoType()))
                .toList());
    }

    private static RowType statistics(List<Column> columns) {
        return rowType(
                field("numRecords", BIGINT),
                field("minValues", dataRow(columns)),
                field("maxValues", dataRow(columns)),
                field(
                        "nullCount",
                        RowType.from(columns.stream()
                                .map(column -> field(column.name(), BIGINT))
                                .toList())));
    }
}
