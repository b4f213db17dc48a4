package dev.sluice.plugin.read.computed;

import static java.util.Locale.ENGLISH;

import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;

/** The units of {@code date_trunc}, the shortest first. */
public enum Period {
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    WEEK,
    MONTH,
    QUARTER,
    YEAR;

    String sqlName() {
        return name().toLowerCase(ENGLISH);
    }

    /** Whether each period of this kind lies within one of the other. */
    public boolean divides(Period other) {
        return this == other || (this != WEEK && compareTo(other) < 0);
    }

    public LocalDateTime start(LocalDateTime time) {
        return switch (this) {
            case SECOND -> time.truncatedTo(ChronoUnit.SECONDS);
            case MINUTE -> time.truncatedTo(ChronoUnit.MINUTES);
            case HOUR -> time.truncatedTo(ChronoUnit.HOURS);
            case DAY -> time.truncatedTo(ChronoUnit.DAYS);
            case WEEK -> time.toLocalDate().with(DayOfWeek.MONDAY).atStartOfDay();
            case MONTH -> time.toLocalDate().withDayOfMonth(1).atStartOfDay();
            case QUARTER -> time.toLocalDate().with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay();
            case YEAR -> time.toLocalDate().withDayOfYear(1).atStartOfDay();
        };
    }
}
