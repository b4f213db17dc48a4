package dev.sluice.plugin.procedure;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static java.util.Locale.ENGLISH;

import dev.sluice.log.history.TimeTravel;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.security.TableAccess;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code version} or {@code timestamp} of a clone or a restore. With neither, the latest version is meant. */
public record AsOf(Optional<Long> version, Optional<Instant> time) {
    public static final Parameter<Long> VERSION = Parameter.number("version", "The version to take");
    public static final Parameter<String> TIMESTAMP =
            Parameter.text("timestamp", "The time at which the version to take was current, as text");
    /** A second name, since Trino has no type that both text and a timestamp turn into. */
    public static final Parameter<Instant> AS_OF =
            Parameter.time("as_of", "The time at which the version to take was current, as a date or a timestamp");

    /** As Trino prints a date or a timestamp, as its literal, or in the ISO form. */
    private static final Pattern TIME = Pattern.compile(
            "(?:(?:TIMESTAMP|DATE)\\s*)?'?(?<year>\\d{4})[-/](?<month>\\d\\d?)[-/](?<day>\\d\\d?)"
                    + "(?:(?:\\s+|T)(?<time>\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)(?:(?<=\\.\\d{9})\\d{1,3})?)?"
                    + "\\s*(?<zone>[-+A-Z][^\\s']*)?'?",
            Pattern.CASE_INSENSITIVE);

    public static AsOf of(Invocation invocation) {
        Optional<Long> version = invocation.get(VERSION);
        Optional<Instant> text = invocation
                .get(TIMESTAMP)
                .map(time -> parse(time, invocation.session().getTimeZoneKey().getZoneId()));
        Optional<Instant> typed = invocation.get(AS_OF);
        if (text.isPresent() && typed.isPresent()) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "Give either timestamp or as_of, not both");
        }
        Optional<Instant> time = text.or(() -> typed);
        if (version.isPresent() && time.isPresent()) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "Give either version or %s, not both".formatted((text.isPresent() ? TIMESTAMP : AS_OF).name()));
        }
        return new AsOf(version, time);
    }

    private static Instant parse(String text, ZoneId sessionZone) {
        Matcher parts = TIME.matcher(text.strip());
        try {
            checkArgument(parts.matches());
            String time = Objects.requireNonNullElse(parts.group("time"), "00:00");
            ZoneId zone =
                    Optional.ofNullable(parts.group("zone")).map(AsOf::zone).orElse(sessionZone);
            return LocalDate.of(
                            Integer.parseInt(parts.group("year")),
                            Integer.parseInt(parts.group("month")),
                            Integer.parseInt(parts.group("day")))
                    .atTime(LocalTime.parse(time.charAt(1) == ':' ? "0" + time : time))
                    .atZone(zone)
                    .toInstant();
        } catch (DateTimeException | IllegalArgumentException e) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "timestamp is '%s', and must be a time with the year first, such as '2026-03-01 14:30:00 UTC'"
                            .formatted(text),
                    e);
        }
    }

    private static ZoneId zone(String name) {
        return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                .filter(name::equalsIgnoreCase)
                .findAny()
                .orElse(name.toUpperCase(ENGLISH)));
    }

    public boolean isLatest() {
        return version.isEmpty() && time.isEmpty();
    }

    /** The version, once it is known that the caller may read all of it and of the latest. */
    public Snapshot readable(Invocation invocation, TableEntry table, TypeMapping types) {
        ConnectorSession session = invocation.session();
        ConnectorAccessControl accessControl = invocation.accessControl();
        SluiceTransaction transaction = invocation.transaction();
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
