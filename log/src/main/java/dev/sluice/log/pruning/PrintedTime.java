package dev.sluice.log.pruning;

import com.google.common.collect.ImmutableMap;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalField;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the calendar fields back out of what {@code date_format} printed, for patterns whose fields have a fixed width. */
record PrintedTime(Pattern text, List<TemporalField> groups) {
    private static final Pattern PART = Pattern.compile("(?s)'[^']+'(?!')|([a-zA-Z])\\1*|.");
    private static final Pattern LITERAL = Pattern.compile("[^a-zA-Z'\\[\\]{}#]");
    private static final ImmutableMap<String, TemporalField> FIELDS = ImmutableMap.of(
            "yyyy",
            ChronoField.YEAR,
            "MM",
            ChronoField.MONTH_OF_YEAR,
            "dd",
            ChronoField.DAY_OF_MONTH,
            "HH",
            ChronoField.HOUR_OF_DAY);

    static Optional<PrintedTime> of(String pattern) {
        StringBuilder text = new StringBuilder();
        List<TemporalField> groups = new ArrayList<>();
        Matcher parts = PART.matcher(pattern);
        while (parts.find()) {
            String part = parts.group();
            if (FIELDS.containsKey(part)) {
                text.append("(\\d{").append(part.length()).append("})");
                groups.add(FIELDS.get(part));
            } else if (part.equals("mm") || part.equals("ss")) {
                text.append("\\d{2}");
            } else if (part.length() > 2 && part.startsWith("'")) {
                text.append(Pattern.quote(part.substring(1, part.length() - 1)));
            } else if (LITERAL.matcher(part).matches()) {
                text.append(Pattern.quote(part));
            } else {
                return Optional.empty();
            }
        }
        return Optional.of(new PrintedTime(Pattern.compile(text.toString()), groups));
    }

    /** Text of another shape says nothing. */
    void narrow(LocalTimes times, String printed) {
        Matcher matcher = text.matcher(printed);
        if (matcher.matches()) {
            for (int group = 0; group < groups.size(); group++) {
                times.require(groups.get(group), Long.parseLong(matcher.group(group + 1)));
            }
        }
    }
}
