package dev.sluice.benchmark.table;

import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engine;
import dev.sluice.benchmark.measure.Folders;
import dev.sluice.benchmark.measure.Query;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * TPC-DS, with each fact table clustered on its date and item keys. Sluice writes it from Trino's {@code tpcds}
 * connector, since only Sluice can cluster; both engines then read the same files and statistics.
 */
public final class TpcdsTables {
    /** Part of the folders' names: raise it when the content changes. */
    private static final int REVISION = 1;

    private static final int MOST_FILES = 100;
    /** At scale factor 1. */
    private static final long SMALLEST_FILE_BYTES = 1 << 20;

    private static final Map<String, List<String>> CLUSTERING = Map.of(
            "store_sales", List.of("ss_sold_date_sk", "ss_item_sk"),
            "store_returns", List.of("sr_returned_date_sk", "sr_item_sk"),
            "catalog_sales", List.of("cs_sold_date_sk", "cs_item_sk"),
            "catalog_returns", List.of("cr_returned_date_sk", "cr_item_sk"),
            "web_sales", List.of("ws_sold_date_sk", "ws_item_sk"),
            "web_returns", List.of("wr_returned_date_sk", "wr_item_sk"),
            "inventory", List.of("inv_date_sk", "inv_item_sk"));

    /** Delta has no {@code char} type. */
    private static final String SELECT_LISTS = """
            SELECT table_name, array_join(array_agg(
                IF(data_type LIKE '%char%', format('rtrim(CAST(%1$s AS varchar)) AS %1$s', column_name), column_name)
                ORDER BY ordinal_position), ', ')
            FROM tpcds.information_schema.columns
            WHERE table_schema = 'sf1' AND table_name <> 'dbgen_version'
            GROUP BY table_name""";

    private static final int TABLES = 24;

    private TpcdsTables() {}

    /** All of them, by name. Those that no earlier run wrote are written through this session of Sluice. */
    public static Map<String, Path> open(Path parent, double scale, Client sluice) throws IOException, SQLException {
        sluice.execute("CREATE CATALOG tpcds USING tpcds");
        Path home = parent.resolve("tpcds-sf" + scale + "-r" + REVISION);
        Map<String, Path> tables = new LinkedHashMap<>();
        for (List<Object> table : sluice.query(new Query(SELECT_LISTS, TABLES)).rows()) {
            String name = (String) table.get(0);
            tables.put(name, Folders.generateOnce(home.resolve(name), directory -> {
                try {
                    generate(sluice, name, (String) table.get(1), scale, directory);
                } catch (SQLException e) {
                    throw new IOException("Cannot write " + name, e);
                }
            }));
        }
        return tables;
    }

    private static void generate(Client sluice, String name, String selectList, double scale, Path directory)
            throws SQLException {
        sluice.execute("CREATE TABLE %s WITH (location = %s) AS SELECT %s FROM tpcds.\"sf%s\".%s"
                .formatted(name, Engine.literal("file://" + directory), selectList, scale, name));
        if (CLUSTERING.containsKey(name)) {
            Query size = new Query("SELECT sum(size) FROM \"%s$files\"".formatted(name), 1);
            long bytes = (Long) sluice.query(size).rows().getFirst().getFirst();
            sluice.execute("ALTER TABLE %s EXECUTE optimize(zorder_by => ARRAY['%s'], target_file_size => '%sB')"
                    .formatted(
                            name,
                            String.join("', '", CLUSTERING.get(name)),
                            Math.max(bytes / MOST_FILES, Math.round(SMALLEST_FILE_BYTES * scale))));
        }
        sluice.execute("CALL system.unregister_table('benchmark', '%s')".formatted(name));
    }
}
