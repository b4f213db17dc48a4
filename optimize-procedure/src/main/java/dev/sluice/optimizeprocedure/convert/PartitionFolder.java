package dev.sluice.optimizeprocedure.convert;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.Intervals;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.ValueText;
import dev.sluice.log.storage.LogPaths;
import io.trino.spi.TrinoException;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * A folder named {@code column=value}.
 *
 * @param value empty for NULL
 */
public record PartitionFolder(String column, Optional<String> value) {
    private static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", ENGLISH);

    /** Those on the way to a file, outermost first. */
    public static List<PartitionFolder> along(String filePath) {
        List<String> segments = Splitter.on('/').splitToList(filePath);
        return segments.subList(0, segments.size() - 1).stream()
                .filter(segment -> segment.indexOf('=') > 0)
                .map(PartitionFolder::parse)
                .toList();
    }

    /** Hive escapes as a URI does: by percent signs, and a plus is a plus. */
    private static PartitionFolder parse(String segment) {
        int equals = segment.indexOf('=');
        return new PartitionFolder(
                LogPaths.decode(segment.substring(0, equals)),
                Optional.of(segment.substring(equals + 1))
                        .filter(text -> !text.isEmpty() && !text.equals(NULL_VALUE))
                        .map(LogPaths::decode));
    }

    /**
     * The value as the log spells it.
     *
     * @param zone that of a time that names none
     * @throws IllegalArgumentException if the type cannot hold it exactly
     */
    public Optional<String> valueAs(DeltaType type, ZoneId zone) {
        try {
            return value.map(text -> spell(type, text, zone));
        } catch (TrinoException | IllegalArgumentException | ArithmeticException e) {
            throw new IllegalArgumentException(
                    "its folder gives %s the value '%s', which is not a valid %s"
                            .formatted(column, value.orElseThrow(), type.shortName()),
                    e);
        }
    }

    private static String spell(DeltaType type, String text, ZoneId zone) {
        Object stored = requireNonNull(PartitionValues.parse(type, text, zone));
        return switch (type) {
            case DeltaPrimitive.STRING, DeltaPrimitive.BINARY -> text;
            case DeltaPrimitive.FLOAT, DeltaPrimitive.DOUBLE -> ValueText.javaFloatingPoint(text);
            case DeltaPrimitive.DATE -> {
                checkArgument(ValueText.parseTime(text).local().toLocalTime().equals(LocalTime.MIDNIGHT));
                yield LocalDate.ofEpochDay((long) stored).toString();
            }
            case DeltaPrimitive.TIMESTAMP -> time((long) stored).replace(' ', 'T') + "Z";
            case DeltaPrimitive.TIMESTAMP_NTZ -> time((long) stored);
            case DeltaDecimal decimal ->
                ValueText.parseDecimal(text)
                        .setScale(decimal.scale(), RoundingMode.UNNECESSARY)
                        .toPlainString();
            case DeltaPrimitive interval
            when interval.isInterval() ->
                Intervals.format(interval, (long) stored).orElseThrow(IllegalArgumentException::new);
            default -> stored.toString();
        };
    }

    private static String time(long epochMicros) {
        return TIME.format(Instant.EPOCH.plus(epochMicros, ChronoUnit.MICROS).atOffset(ZoneOffset.UTC));
    }
}
