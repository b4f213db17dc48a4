package dev.sluice.producttests.spark;

import dev.sluice.server.BuildOutput;
import dev.sluice.server.S3Server;
import dev.sluice.server.TrinoProcess;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** A server with a catalog for each combination of the type settings, all over the same tables. */
final class Sluice implements AutoCloseable {
    static final String SCHEMA = "shared";

    enum Catalog {
        MICROS_JSON(6, "json"),
        MICROS_VARIANT(6, "variant"),
        MILLIS_JSON(3, "json"),
        MILLIS_VARIANT(3, "variant");

        private final int timestampPrecision;
        private final String variantType;

        Catalog(int timestampPrecision, String variantType) {
            this.timestampPrecision = timestampPrecision;
            this.variantType = variantType;
        }

        String sqlName() {
            return variantType + "_" + timestampPrecision;
        }
    }

    private final TrinoProcess server;

    Sluice(Path directory, S3Server s3) {
        TrinoProcess.Builder builder =
                TrinoProcess.builder(directory.resolve("server")).plugin(BuildOutput.pluginZip());
        for (Catalog catalog : Catalog.values()) {
            Map<String, String> properties = new HashMap<>(s3.catalogProperties());
            properties.put("connector.name", "sluice");
            properties.put("fs.local.enabled", "true");
            properties.put("local.location", "/");
            properties.put("hive.metastore", "file");
            properties.put("hive.metastore.catalog.dir", "file://" + directory.resolve("warehouse"));
            properties.put("delta.register-table-procedure.enabled", "true");
            properties.put("delta.vacuum.min-retention", "0s");
            properties.put("delta.timestamp-precision", Integer.toString(catalog.timestampPrecision));
            properties.put("delta.variant-type", catalog.variantType);
            builder.catalog(catalog.sqlName(), properties);
        }
        server = builder.start();
        run(Catalog.MICROS_JSON, "CREATE SCHEMA " + SCHEMA);
    }

    Connection connect(Catalog catalog) throws SQLException {
        Connection connection = server.connect();
        connection.setCatalog(catalog.sqlName());
        connection.setSchema(SCHEMA);
        return connection;
    }

    /** The rows, if it is a query, in the form of {@link Spark#run}. */
    List<String> run(Catalog catalog, String sql) {
        return run(catalog, Map.of(), sql);
    }

    /** @param session the catalog's session properties, with SQL literals as values */
    List<String> run(Catalog catalog, Map<String, String> session, String sql) {
        try (Connection connection = connect(catalog);
                Statement statement = connection.createStatement()) {
            for (Map.Entry<String, String> property : session.entrySet()) {
                statement.execute(
                        "SET SESSION %s.%s = %s".formatted(catalog.sqlName(), property.getKey(), property.getValue()));
            }
            List<String> rows = new ArrayList<>();
            if (statement.execute(sql)) {
                ResultSet result = statement.getResultSet();
                while (result.next()) {
                    StringJoiner row = new StringJoiner(", ");
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        row.add(text(
                                result.getString(column), result.getMetaData().getColumnType(column)));
                    }
                    rows.add(row.toString());
                }
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException("Sluice: " + e.getMessage() + "\nin: " + sql, e);
        }
    }

    @Override
    public void close() {
        server.close();
    }

    /** Starts from the server's text, since JDBC's own date and time classes use the Julian calendar for old values. */
    private static String text(String value, int type) {
        if (value == null) {
            return "null";
        }
        return switch (type) {
            case Types.TIMESTAMP_WITH_TIMEZONE ->
                Instant.parse(value.replace(" UTC", "Z").replace(' ', 'T')).toString();
            case Types.TIMESTAMP -> LocalDateTime.parse(value.replace(' ', 'T')).toString();
            default -> value;
        };
    }
}
