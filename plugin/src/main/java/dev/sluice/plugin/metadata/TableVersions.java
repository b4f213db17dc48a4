package dev.sluice.plugin.metadata;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.log.history.TimeTravel;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DateType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.LongTimestamp;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** {@code FOR VERSION AS OF} and {@code FOR TIMESTAMP AS OF}. */
final class TableVersions {
    private TableVersions() {}

    static Snapshot resolve(
            ConnectorSession session, SluiceTransaction transaction, TableEntry table, ConnectorTableVersion version) {
        return switch (version.getPointerType()) {
            case TARGET_ID -> transaction.at(session, table, number(version));
            case TEMPORAL -> {
                Instant instant = instant(session, version.getVersionType(), version.getVersion());
                Snapshot latest = transaction.latest(session, table);
                yield transaction.at(
                        session, table, TableErrors.naming(table.name(), () -> TimeTravel.versionAt(latest, instant)));
            }
        };
    }

    private static long number(ConnectorTableVersion version) {
        return switch (version.getVersionType()) {
            case TinyintType _, SmallintType _, IntegerType _, BigintType _ -> (long) version.getVersion();
            default ->
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "Unsupported type for table version: "
                                + version.getVersionType().getDisplayName());
        };
    }

    /** A date or a time without a zone is in the session's zone. */
    private static Instant instant(ConnectorSession session, Type type, Object value) {
        ZoneId zone = session.getTimeZoneKey().getZoneId();
        return switch (type) {
            case DateType _ ->
                LocalDate.ofEpochDay((long) value).atStartOfDay(zone).toInstant();
            case TimestampType _ -> {
                long micros = value instanceof LongTimestamp precise ? precise.getEpochMicros() : (long) value;
                yield LocalDateTime.ofInstant(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), ZoneOffset.UTC)
                        .atZone(zone)
                        .toInstant();
            }
            case TimestampWithTimeZoneType _ ->
                Instant.ofEpochMilli(
                        value instanceof LongTimestampWithTimeZone precise
                                ? precise.getEpochMillis()
                                : DateTimeEncoding.unpackMillisUtc((long) value));
            default ->
                throw new TrinoException(
                        NOT_SUPPORTED, "Unsupported type for temporal table version: " + type.getDisplayName());
        };
    }
}
