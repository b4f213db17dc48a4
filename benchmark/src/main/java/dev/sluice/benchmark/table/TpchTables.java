package dev.sluice.benchmark.table;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import dev.sluice.benchmark.measure.Folders;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;

/** TPC-H, with doubles for money as in Trino's own catalog, and the specification's column names. */
public final class TpchTables {
    /** Part of the folders' names: raise it when the content changes. */
    private static final int REVISION = 1;

    /** At scale factor 1. No file has more than about a million rows. */
    private static final Map<String, Integer> FILES = Map.of("lineitem", 6, "orders", 2);

    private static final Set<String> FIXED_SIZE = Set.of("nation", "region");
    /** Keeps the row ids of the files apart. */
    private static final long FILE_STRIDE = 1L << 32;

    private TpchTables() {}

    public static Path lineitem(Path parent) throws IOException {
        return lineitem(parent, 1);
    }

    public static Path lineitem(Path parent, double scale) throws IOException {
        return table(parent, TpchTable.LINE_ITEM, scale);
    }

    /** All eight, by name. */
    public static Map<String, Path> all(Path parent, double scale) throws IOException {
        Map<String, Path> tables = new LinkedHashMap<>();
        for (TpchTable<?> table : TpchTable.getTables()) {
            tables.put(table.getTableName(), table(parent, table, scale));
        }
        return tables;
    }

    private static Path table(Path parent, TpchTable<?> table, double scale) throws IOException {
        String name = table.getTableName();
        int files = (int) Math.ceil(FILES.getOrDefault(name, 1) * scale);
        return Folders.generateOnce(
                parent.resolve(name + (scale == 1 ? "" : "-sf" + scale) + "-r" + REVISION),
                directory -> generate(directory, table, scale, FIXED_SIZE.contains(name) ? 1 : files));
    }

    private static <E extends TpchEntity> void generate(Path directory, TpchTable<E> table, double scale, int files)
            throws IOException {
        List<DataFile> written = new ArrayList<>();
        for (int part = 1; part <= files; part++) {
            List<E> rows = ImmutableList.copyOf(table.createGenerator(scale, part, files));
            written.add(new TableWriter(directory, columns(table, rows)).writeData(part * FILE_STRIDE, rows.size()));
        }
        new TableWriter(directory, columns(table, List.of())).create(written);
    }

    private static <E extends TpchEntity> List<Column> columns(TpchTable<E> table, List<E> rows) {
        return table.getColumns().stream()
                .map(column -> column(column, id -> rows.get((int) (id % FILE_STRIDE))))
                .toList();
    }

    private static <E extends TpchEntity> Column column(TpchColumn<E> column, LongFunction<E> row) {
        String name = column.getColumnName();
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> new Column(name, ColumnType.LONG, id -> column.getIdentifier(row.apply(id)));
            case INTEGER -> new Column(name, ColumnType.INTEGER, id -> column.getInteger(row.apply(id)));
            case DOUBLE -> new Column(name, ColumnType.DOUBLE, id -> column.getDouble(row.apply(id)));
            case VARCHAR -> new Column(name, ColumnType.STRING, id -> column.getString(row.apply(id)));
            case DATE -> new Column(name, ColumnType.DAY, id -> LocalDate.ofEpochDay(column.getDate(row.apply(id))));
        };
    }
}
