package dev.sluice.datafile.text.value;

import com.google.common.base.Ascii;
import com.google.common.math.LongMath;
import dev.sluice.datafile.text.format.DayOrder;
import dev.sluice.datafile.text.format.TextOptions;
import dev.sluice.datafile.text.format.TimePatterns;
import java.text.Format;
import java.text.ParsePosition;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads dates and times as people and programs write them. One instance holds the time that it read last. */
public final class TimeText {
    private static final int MAX_LENGTH = 100;
    private static final int MONTHS = 12;
    private static final int NANO_DIGITS = 9;
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final int SECONDS_PER_DAY = 86_400;
    private static final List<String> MONTH_NAMES = Stream.of(Month.values())
            .map(month -> Ascii.toLowerCase(month.name()))
            .toList();

    private final List<Format> patterns;

    private char[] text = {};
    private int index;
    private int end;
    private int lastWidth;

    private long epochDay;
    private int secondOfDay;
    private int nanos;
    private boolean hasTime;
    private boolean hasOffset;
    private int offsetSeconds;

    private DayOrder shownOrder = DayOrder.UNKNOWN;

    public TimeText(TextOptions options) {
        patterns = Stream.concat(options.timestampFormat().stream(), options.dateFormat().stream())
                .map(pattern -> TimePatterns.compile(pattern).toFormat())
                .toList();
    }

    /** Returns null if the text is a date, with or without a time. An ambiguous date is read with its day first. */
    public @Nullable Misfit read(char[] characters, int from, int to, DayOrder order) {
        text = characters;
        index = Characters.trimStart(characters, from, to);
        end = Characters.trimEnd(characters, index, to);
        secondOfDay = 0;
        nanos = 0;
        hasTime = false;
        hasOffset = false;
        shownOrder = DayOrder.UNKNOWN;
        if (end - index > MAX_LENGTH) {
            return Misfit.UNKNOWN_TIME;
        }
        if (!patterns.isEmpty() && readByPattern()) {
            return null;
        }
        Misfit date = readDate(order);
        return date == Misfit.UNKNOWN_TIME || (index < end && !readTime()) ? Misfit.UNKNOWN_TIME : date;
    }

    private boolean readByPattern() {
        String value = new String(text, index, end - index);
        for (Format pattern : patterns) {
            ParsePosition position = new ParsePosition(0);
            if (pattern.parseObject(value, position) instanceof TemporalAccessor parsed
                    && position.getIndex() == value.length()) {
                LocalDate date = parsed.query(TemporalQueries.localDate());
                LocalTime time = parsed.query(TemporalQueries.localTime());
                if (date == null || !setDate(date.getYear(), date.getMonthValue(), date.getDayOfMonth())) {
                    continue;
                }
                if (time != null) {
                    hasTime = true;
                    secondOfDay = time.toSecondOfDay();
                    nanos = time.get(ChronoField.NANO_OF_SECOND);
                    hasOffset = parsed.isSupported(ChronoField.INSTANT_SECONDS);
                    offsetSeconds =
                            hasOffset ? (int) (localSeconds() - parsed.getLong(ChronoField.INSTANT_SECONDS)) : 0;
                }
                return true;
            }
        }
        return false;
    }

    private @Nullable Misfit readDate(DayOrder order) {
        int first = number(1, 4);
        if (first < 0) {
            // Jan 31, 2026
            int month = monthName();
            int day = skip(' ') ? number(1, 2) : -1;
            skip(',');
            return known(skip(' ') && setDate(number(4, 4), month, day));
        }
        boolean yearFirst = lastWidth == 4;
        char mark = index < end ? text[index++] : 0;
        if (lastWidth == 3 || (mark != '-' && mark != '/' && mark != '.' && mark != ' ')) {
            return Misfit.UNKNOWN_TIME;
        }
        int second = number(1, 2);
        if (second < 0) {
            // 31 Jan 2026
            int month = monthName();
            return known(!yearFirst && skip(mark) && setDate(number(4, 4), month, first));
        }
        // With points and without leading zeros, it is as likely a version.
        if (mark == ' ' || (yearFirst && mark == '.' && lastWidth == 1) || !skip(mark)) {
            return Misfit.UNKNOWN_TIME;
        }
        if (yearFirst) {
            return known(setDate(first, second, number(mark == '.' ? 2 : 1, 2)));
        }
        if (first > MONTHS || second > MONTHS) {
            shownOrder = first > MONTHS ? DayOrder.DAY_FIRST : DayOrder.MONTH_FIRST;
        }
        DayOrder used = order == DayOrder.UNKNOWN ? shownOrder : order;
        int year = number(4, 4);
        if (!(used == DayOrder.MONTH_FIRST ? setDate(year, first, second) : setDate(year, second, first))) {
            return Misfit.UNKNOWN_TIME;
        }
        return used == DayOrder.UNKNOWN && first != second ? Misfit.AMBIGUOUS_DATE : null;
    }

    private static @Nullable Misfit known(boolean valid) {
        return valid ? null : Misfit.UNKNOWN_TIME;
    }

    private boolean setDate(int year, int month, int day) {
        if (year < 1
                || year > 9999
                || month < 1
                || month > MONTHS
                || day < 1
                || day > Month.of(month).length(Year.isLeap(year))) {
            return false;
        }
        epochDay = LocalDate.of(year, month, day).toEpochDay();
        return true;
    }

    private int monthName() {
        int start = index;
        while (index < end && Character.isLetter(text[index])) {
            index++;
        }
        if (index - start >= 3) {
            String word = Ascii.toLowerCase(new String(text, start, index - start));
            for (int month = 0; month < MONTHS; month++) {
                if (MONTH_NAMES.get(month).startsWith(word)) {
                    return month + 1;
                }
            }
        }
        return -1;
    }

    private boolean readTime() {
        skip(',');
        if (!skip('T') && !skip(' ')) {
            return false;
        }
        int hour = number(1, 2);
        int minute = skip(':') ? number(2, 2) : -1;
        int second = 0;
        if (skip(':')) {
            second = number(2, 2);
            if (skip('.') || skip(',')) {
                nanos = number(1, NANO_DIGITS);
                for (int width = lastWidth; width < NANO_DIGITS; width++) {
                    nanos *= 10;
                }
            }
        }
        if (index < end && (skip(' ') || Character.isLetter(text[index]))) {
            boolean afternoon = skip("pm");
            if (afternoon || skip("am")) {
                hour = hour < 1 || hour > 12 ? -1 : hour % 12 + (afternoon ? 12 : 0);
                skip(' ');
            }
        }
        hasTime = true;
        secondOfDay = (hour * 60 + minute) * 60 + second;
        return (hour | minute | second | nanos) >= 0
                && hour < 24
                && minute < 60
                && second < 60
                && (index == end || readOffset());
    }

    private boolean readOffset() {
        hasOffset = true;
        offsetSeconds = 0;
        if (skip("z") || skip("utc") || skip("gmt")) {
            return index == end;
        }
        boolean west = skip('-');
        int hours = west || skip('+') ? number(2, 2) : -1;
        int minutes = skip(':') || index < end ? number(2, 2) : 0;
        offsetSeconds = (hours * 60 + minutes) * (west ? -60 : 60);
        return index == end && (hours | minutes) >= 0 && hours <= 18 && minutes < 60;
    }

    /** Returns -1 if there are too few digits. */
    private int number(int minWidth, int maxWidth) {
        int start = index;
        int last = Math.min(end, start + maxWidth);
        int value = 0;
        int next = start;
        for (; next < last && Characters.isDigit(text[next]); next++) {
            value = value * 10 + (text[next] - '0');
        }
        index = next;
        lastWidth = next - start;
        return lastWidth < minWidth ? -1 : value;
    }

    private boolean skip(char expected) {
        if (index < end && text[index] == expected) {
            index++;
            return true;
        }
        return false;
    }

    private boolean skip(String word) {
        if (index + word.length() <= end && Characters.isWord(text, index, index + word.length(), word)) {
            index += word.length();
            return true;
        }
        return false;
    }

    long epochDay() {
        return epochDay;
    }

    long localSeconds() {
        return epochDay * SECONDS_PER_DAY + secondOfDay;
    }

    /** @param zone for a time without an offset */
    long epochSeconds(ZoneId zone) {
        return hasOffset
                ? localSeconds() - offsetSeconds
                : LocalDateTime.ofEpochSecond(localSeconds(), 0, ZoneOffset.UTC)
                        .atZone(zone)
                        .toEpochSecond();
    }

    int nanos() {
        return nanos;
    }

    public boolean fitsPrecision(int precision) {
        return nanos == 0 || precision >= NANO_DIGITS || nanos % (NANOS_PER_SECOND / LongMath.pow(10, precision)) == 0;
    }

    public boolean hasTime() {
        return hasTime;
    }

    public boolean isMidnight() {
        return secondOfDay == 0 && nanos == 0;
    }

    public boolean hasOffset() {
        return hasOffset;
    }

    /** The only order in which the text is a date, if it has just one. */
    public DayOrder shownOrder() {
        return shownOrder;
    }
}
