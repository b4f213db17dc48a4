package dev.sluice.producttests;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.TrinoProcess;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Runs each statement on a connection of its own, so threads can share it. */
record Sql(TrinoProcess server) {
    /** The number of rows written. */
    long update(String sql) {
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement()) {
            return statement.executeLargeUpdate(sql);
        } catch (SQLException e) {
            throw failure(sql, e);
        }
    }

    /** For statements that depend on a {@code SET SESSION}. */
    void inOneSession(String... statements) {
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw failure(String.join("; ", statements), e);
        }
    }

    List<List<Object>> rows(String sql) {
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<List<Object>> rows = new ArrayList<>();
            while (result.next()) {
                List<Object> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getObject(column));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw failure(sql, e);
        }
    }

    List<Object> column(String sql) {
        return rows(sql).stream().map(List::getFirst).toList();
    }

    Object value(String sql) {
        List<Object> values = column(sql);
        assertThat(values).as(sql).hasSize(1);
        return values.getFirst();
    }

    /** Both queries give the same rows, in any order, and there is at least one. */
    void assertSameRows(String actual, String expected) {
        List<List<Object>> expectedRows = rows(expected);
        assertThat(expectedRows).as(expected).isNotEmpty();
        assertThat(rows(actual)).as(actual).containsExactlyInAnyOrderElementsOf(expectedRows);
    }

    /** Creates a schema with a new name and no location, and returns its qualified name. */
    String newSchema(String catalog) {
        String schema = catalog + ".test_" + UUID.randomUUID().toString().replace("-", "");
        update("CREATE SCHEMA " + schema);
        return schema;
    }

    /** Does nothing if the server has a catalog of that name. */
    void createCatalog(String name, Map<String, String> properties) {
        update(properties.entrySet().stream()
                .map(property -> "\"%s\" = '%s'"
                        .formatted(property.getKey(), property.getValue().replace("'", "''")))
                .collect(joining(", ", "CREATE CATALOG IF NOT EXISTS " + name + " USING sluice WITH (", ")")));
    }

    private static IllegalStateException failure(String sql, SQLException cause) {
        return new IllegalStateException(cause.getMessage() + "\nin: " + sql, cause);
    }
}
