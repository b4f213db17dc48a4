package dev.sluice.plugin.read.computed;

import static java.util.Locale.ENGLISH;

import java.time.LocalDateTime;
import java.time.temporal.IsoFields;

/** The functions that take one number from a time, by their names in SQL. */
public enum TimePart {
    YEAR(Period.YEAR),
    QUARTER(Period.QUARTER),
    MONTH(Period.MONTH),
    WEEK(Period.WEEK),
    DAY(Period.DAY),
    DAY_OF_WEEK(Period.DAY),
    HOUR(Period.HOUR);

    private final Period period;

    TimePart(Period period) {
        this.period = period;
    }

    String sqlName() {
        return name().toLowerCase(ENGLISH);
    }

    /** For so long the number stays the same. */
    public Period period() {
        return period;
    }

    public long of(LocalDateTime time) {
        return switch (this) {
            case YEAR -> time.getYear();
            case QUARTER -> time.get(IsoFields.QUARTER_OF_YEAR);
            case MONTH -> time.getMonthValue();
            case WEEK -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case DAY -> time.getDayOfMonth();
            case DAY_OF_WEEK -> time.getDayOfWeek().getValue();
            case HOUR -> time.getHour();
        };
    }
}
