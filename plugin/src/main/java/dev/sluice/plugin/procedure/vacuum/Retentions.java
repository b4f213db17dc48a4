package dev.sluice.plugin.procedure.vacuum;

import static dev.sluice.log.features.TableConfiguration.DELETED_FILE_RETENTION;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import com.google.common.collect.Comparators;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.text.Durations;
import dev.sluice.plugin.config.ProcedureProperties;
import dev.sluice.plugin.view.SqlNames;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.time.Duration;
import java.util.Optional;

/** Chooses a vacuum's retention, which has two floors: the catalog's minimum, and the table's own if it sets one. */
final class Retentions {
    private Retentions() {}

    /** What a vacuum keeps unless it is told otherwise: everything, if the table's retention cannot be parsed. */
    static Duration byDefault(ConnectorSession session, TableConfiguration table) {
        return Comparators.max(table.deletedFileRetention(), minimum(session));
    }

    static boolean isUnknown(TableConfiguration table) {
        return table.deletedFileRetention().equals(TableConfiguration.FOR_EVER);
    }

    /** @param asked the statement's argument */
    static Duration choose(
            ConnectorSession session, SchemaTableName name, TableConfiguration table, Optional<String> asked) {
        Optional<Duration> parsed = asked.map(text -> Durations.parse("retention", text, INVALID_PROCEDURE_ARGUMENT));
        String stored = table.get(DELETED_FILE_RETENTION).orElse("");
        if (isUnknown(table)) {
            throw new TrinoException(
                    INVALID_TABLE_PROPERTY,
                    "The table %s sets %s to '%s', which is not an interval of weeks or shorter units, so it is unknown which files it keeps. Set it again, for example with: %s"
                            .formatted(name, DELETED_FILE_RETENTION, stored, setting(name, Duration.ofDays(30))));
        }
        if (parsed.isEmpty()) {
            return byDefault(session, table);
        }
        Duration retention = parsed.get();
        if (retention.compareTo(table.retention(DELETED_FILE_RETENTION).orElse(Duration.ZERO)) < 0) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "The retention %s is shorter than the one that the table %s sets, %s = '%s', and would delete files that the table promises to keep. To lower the table's retention, run: %s"
                            .formatted(asked.get(), name, DELETED_FILE_RETENTION, stored, setting(name, retention)));
        }
        if (retention.compareTo(minimum(session)) < 0) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "The retention %s is shorter than the minimum retention, %s, and could delete files that running statements need. The catalog property delta.vacuum.min-retention and the session property %s set the minimum"
                            .formatted(
                                    asked.get(),
                                    ProcedureProperties.minRetention(session),
                                    ProcedureProperties.MIN_RETENTION));
        }
        return retention;
    }

    private static Duration minimum(ConnectorSession session) {
        return Duration.ofMillis(ProcedureProperties.minRetention(session).toMillis());
    }

    /** The statement that gives a table a retention. */
    private static String setting(SchemaTableName name, Duration retention) {
        return "ALTER TABLE %s.%s SET PROPERTIES extra_properties = MAP(ARRAY['%s'], ARRAY['%s'])"
                .formatted(
                        SqlNames.quote(name.getSchemaName()),
                        SqlNames.quote(name.getTableName()),
                        DELETED_FILE_RETENTION,
                        Durations.toInterval(retention));
    }
}
