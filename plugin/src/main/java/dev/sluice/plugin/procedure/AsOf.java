package dev.sluice.plugin.procedure;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.log.history.TimeTravel;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.security.TableAccess;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import jakarta.annotation.Nullable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code version} or {@code timestamp} of a clone or a restore. With neither, the latest version is meant. */
public record AsOf(Optional<Long> version, Optional<Instant> time) {
    private static final Pattern TIMESTAMP = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)\\d{0,3})? ?([-+A-Za-z]\\S*)?");

    /** @param timestamp text, since Trino gives a {@code CALL} no other type that could hold it */
    public static AsOf of(ConnectorSession session, @Nullable Long version, @Nullable String timestamp) {
        if (version != null && timestamp != null) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "Give either version or timestamp, not both");
        }
        return new AsOf(
                Optional.ofNullable(version),
                Optional.ofNullable(timestamp)
                        .map(text -> parse(text, session.getTimeZoneKey().getZoneId())));
    }

    public static AsOf of(Invocation invocation) {
        return of(
                invocation.session(),
                invocation
                        .argument(Arguments.VERSION_PROPERTY.getName(), Long.class)
                        .orElse(null),
                invocation
                        .argument(Arguments.TIMESTAMP_PROPERTY.getName(), String.class)
                        .orElse(null));
    }

    /** As Trino prints a date or a timestamp, or in the ISO form. */
    private static Instant parse(String text, ZoneId sessionZone) {
        Matcher parts = TIMESTAMP.matcher(text.strip());
        try {
            checkArgument(parts.matches());
            return LocalDate.parse(parts.group(1))
                    .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2)))
                    .atZone(parts.group(3) == null ? sessionZone : ZoneId.of(parts.group(3)))
                    .toInstant();
        } catch (DateTimeException | IllegalArgumentException e) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "timestamp is '%s', and must be a time such as '2026-03-01 14:30:00 UTC'".formatted(text),
                    e);
        }
    }

    public boolean isLatest() {
        return version.isEmpty() && time.isEmpty();
    }

    /** The version, once it is known that the caller may read all of it and of the latest. */
    public Snapshot readable(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            SluiceTransaction transaction,
            TableEntry table,
            TypeMapping types) {
        Snapshot latest = transaction.latest(session, table);
        TableAccess.checkCanReadAll(accessControl, table.name(), SluiceColumn.visible(latest.schema(), types));
        Snapshot wanted = version.or(() -> time.map(
                        instant -> TableErrors.naming(table.name(), () -> TimeTravel.versionAt(latest, instant))))
                .map(number -> transaction.at(session, table, number))
                .orElse(latest);
        TableAccess.checkCanReadAll(accessControl, table.name(), SluiceColumn.visible(wanted.schema(), types));
        return wanted;
    }
}
