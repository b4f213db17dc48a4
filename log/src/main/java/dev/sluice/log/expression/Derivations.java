package dev.sluice.log.expression;

import static java.util.Locale.ENGLISH;

import dev.sluice.log.lists.MoreLists;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import java.time.Duration;
import java.time.Period;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAmount;
import java.time.temporal.TemporalField;
import java.util.List;
import java.util.Optional;

/** Recognizes each {@link Derivation} in its usual spellings. */
final class Derivations {
    private static final Period DAY = Period.ofDays(1);

    private Derivations() {}

    static Optional<Derivation> of(Syntax syntax) {
        Optional<Syntax> time = castToDate(syntax);
        if (time.isPresent()) {
            return path(time.get())
                    .<Derivation>map(source -> new Derivation.Truncation(source, DAY, false))
                    .or(() -> of(time.get())
                            .filter(inner -> inner instanceof Derivation.Truncation truncation
                                    && truncation.period() instanceof Period));
        }
        return switch (syntax) {
            case Syntax.Cast cast
            when keepsDigits(cast.type()) ->
                of(cast.value())
                        .filter(inner -> inner instanceof Derivation.Field || inner instanceof Derivation.Format);
            case Syntax.Call call -> of(call.function(), call.arguments());
            default -> path(syntax).map(Derivation.Copy::new);
        };
    }

    private static boolean keepsDigits(DeltaType type) {
        return type == DeltaPrimitive.STRING || type == DeltaPrimitive.INTEGER || type == DeltaPrimitive.LONG;
    }

    private static Optional<Derivation> of(String function, List<Syntax> arguments) {
        if (arguments.size() == 1) {
            return field(function, arguments.getFirst());
        }
        if (arguments.size() == 3 && (function.equals("substring") || function.equals("substr"))) {
            return constant(arguments.get(1), Long.class)
                    .filter(start -> start == 0 || start == 1)
                    .flatMap(_ -> prefix(arguments));
        }
        if (arguments.size() != 2) {
            return Optional.empty();
        }
        Syntax first = arguments.getFirst();
        Syntax second = arguments.getLast();
        return switch (function) {
            case "left" -> prefix(arguments);
            case "date_part", "datepart" -> word(first).flatMap(name -> field(name, second));
            case "date_format" ->
                constant(second, String.class)
                        .flatMap(pattern -> path(first).map(source -> new Derivation.Format(source, pattern)));
            case "date_trunc" -> truncation(second, first, true);
            case "trunc" -> truncation(first, second, false);
            default -> Optional.empty();
        };
    }

    private static Optional<Derivation> prefix(List<Syntax> arguments) {
        return constant(arguments.getLast(), Long.class)
                .flatMap(_ -> path(arguments.getFirst()))
                .map(Derivation.Prefix::new);
    }

    private static Optional<Derivation> field(String name, Syntax time) {
        Optional<TemporalField> field = Optional.ofNullable(
                switch (name) {
                    case "year" -> ChronoField.YEAR;
                    case "quarter" -> IsoFields.QUARTER_OF_YEAR;
                    case "month" -> ChronoField.MONTH_OF_YEAR;
                    case "day", "dayofmonth" -> ChronoField.DAY_OF_MONTH;
                    case "hour" -> ChronoField.HOUR_OF_DAY;
                    default -> null;
                });
        return field.flatMap(part -> path(part.isDateBased() ? castToDate(time).orElse(time) : time)
                .map(source -> new Derivation.Field(source, part)));
    }

    private static Optional<Derivation> truncation(Syntax time, Syntax unit, boolean throughInstant) {
        Optional<TemporalAmount> period = word(unit).map(name -> switch (name) {
            case "year", "yyyy", "yy" -> Period.ofYears(1);
            case "quarter" -> Period.ofMonths(3);
            case "month", "mon", "mm" -> Period.ofMonths(1);
            case "week" -> Period.ofWeeks(1);
            case "day", "dd" -> DAY;
            case "hour" -> Duration.ofHours(1);
            case "minute" -> Duration.ofMinutes(1);
            default -> null;
        });
        return period.flatMap(
                length -> path(length instanceof Period ? castToDate(time).orElse(time) : time)
                        .map(source -> new Derivation.Truncation(source, length, throughInstant)));
    }

    private static Optional<Syntax> castToDate(Syntax syntax) {
        return switch (syntax) {
            case Syntax.Cast cast when cast.type() == DeltaPrimitive.DATE -> Optional.of(cast.value());
            case Syntax.Call(String function, List<Syntax> arguments)
            when arguments.size() == 1 && (function.equals("date") || function.equals("to_date")) ->
                Optional.of(arguments.getFirst());
            default -> Optional.empty();
        };
    }

    private static Optional<List<String>> path(Syntax syntax) {
        return switch (syntax) {
            case Syntax.Name name -> Optional.of(List.of(name.name()));
            case Syntax.Member member -> path(member.base()).map(base -> MoreLists.append(base, member.name()));
            default -> Optional.empty();
        };
    }

    private static Optional<String> word(Syntax syntax) {
        return constant(syntax, String.class).map(text -> text.toLowerCase(ENGLISH));
    }

    private static <T> Optional<T> constant(Syntax syntax, Class<T> type) {
        return syntax instanceof Syntax.Literal(Term term) && term.constant()
                ? Optional.ofNullable(term.evaluate(null))
                        .filter(type::isInstance)
                        .map(type::cast)
                : Optional.empty();
    }
}
