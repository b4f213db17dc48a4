package dev.sluice.log.expression;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Strings;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Column defaults between Spark's expressions and Trino's literals. */
public final class Defaults {
    private static final Pattern LITERAL = Pattern.compile("(?s)([A-Za-z][A-Za-z ]*?)?\\s*(U&)?'(.*)'");
    private static final Pattern UNICODE = Pattern.compile("\\\\(\\\\|\\+\\p{XDigit}{6}|\\p{XDigit}{4})");

    private Defaults() {}

    /** Empty also where the default is not constant, or Trino has no literal for it. */
    public static Optional<String> toTrino(DeltaField field, ZoneId zone) {
        try {
            return FieldRules.defaultValue(field)
                    .filter(SparkExpression::isConstant)
                    .map(expression -> trinoLiteral(expression.evaluate(Row.empty(zone)), field.type()));
        } catch (TrinoException _) {
            // The table stays readable. A write that needs the default is refused.
            return Optional.empty();
        }
    }

    /** Whether there is a default that Trino cannot apply by itself. */
    public static boolean needsWriter(DeltaField field) {
        return field.text(DeltaField.DEFAULT).isPresent()
                && toTrino(field, ZoneOffset.UTC).isEmpty();
    }

    private static String trinoLiteral(Object value, DeltaType type) {
        return switch (value) {
            case null -> "NULL";
            case Boolean _, Long _ -> value.toString();
            case BigDecimal decimal ->
                decimal.scale() > 0 ? decimal.toPlainString() : "DECIMAL '%s'".formatted(decimal.toPlainString());
            case Double _ ->
                "%s '%s'".formatted(type == DeltaPrimitive.FLOAT ? "REAL" : "DOUBLE", Casts.print(value, type));
            case String text -> "'" + text.replace("'", "''") + "'";
            case Slice bytes -> "X'%s'".formatted(HexFormat.of().withUpperCase().formatHex(bytes.getBytes()));
            case LocalDate date -> "DATE '%s'".formatted(date);
            case LocalDateTime time ->
                "TIMESTAMP '%s%s'".formatted(TimeValues.print(time), type == DeltaPrimitive.TIMESTAMP ? " UTC" : "");
            default -> null;
        };
    }

    /** Takes a literal as Trino prints it. A timestamp without a zone is taken as UTC. */
    public static String toSpark(String trinoLiteral, DeltaType type) {
        try {
            return sparkLiteral(
                    Casts.cast(parse(trinoLiteral.strip()), type).evaluate(Row.empty(ZoneOffset.UTC)), type);
        } catch (TrinoException e) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "%s cannot be the default of a Delta %s column: %s"
                            .formatted(trinoLiteral, type.shortName(), e.getMessage()),
                    e);
        }
    }

    private static Term parse(String literal) {
        Matcher quoted = LITERAL.matcher(literal);
        if (!quoted.matches()) {
            Matcher radix = Pattern.compile("(?i)(-?)0([xob])(\\p{XDigit}+)").matcher(literal.replace("_", ""));
            if (radix.matches()) {
                int base =
                        switch (radix.group(2).toLowerCase(ENGLISH)) {
                            case "x" -> 16;
                            case "o" -> 8;
                            default -> 2;
                        };
                return Term.literal(DeltaPrimitive.LONG, Long.parseLong(radix.group(1) + radix.group(3), base));
            }
            if (Parser.parse(literal.replace("_", "")) instanceof Syntax.Literal(Term value)) {
                return value;
            }
            throw Errors.unsupported("it is not a literal");
        }
        String body = quoted.group(3).replace("''", "'");
        if (quoted.group(2) != null) {
            body = UNICODE.matcher(body)
                    .replaceAll(match -> Matcher.quoteReplacement(
                            match.group(1).equals("\\")
                                    ? "\\"
                                    : Character.toString(Integer.parseInt(match.group(1), 16))));
        }
        Term text = Term.literal(DeltaPrimitive.STRING, body);
        String type = Strings.nullToEmpty(quoted.group(1)).toLowerCase(ENGLISH);
        return switch (type) {
            case "", "varchar", "char" -> text;
            case "x" -> Literals.typed(type, body.replace(" ", ""));
            case "decimal" -> Literals.number(body.strip() + "bd");
            // Spark wants seconds before a zone.
            case "timestamp" ->
                Casts.cast(
                        Term.literal(
                                DeltaPrimitive.STRING,
                                body.replaceFirst("^(\\S+ \\d+:\\d+)(?![\\d:])", "$1:00")
                                        .replaceFirst("^(\\S+) (?=\\D)", "$1 00:00:00 ")),
                        DeltaPrimitive.TIMESTAMP);
            default -> Casts.cast(text, SparkTypes.named(type));
        };
    }

    private static String sparkLiteral(Object value, DeltaType type) {
        return switch (value) {
            case null -> "NULL";
            case Double real when !Double.isFinite(real) -> "CAST('%s' AS %s)".formatted(real, type.shortName());
            case Double _ -> Casts.print(value, type) + (type == DeltaPrimitive.FLOAT ? "F" : "D");
            case String text -> Literals.quote(text);
            case Slice _, LocalDate _ -> trinoLiteral(value, type);
            case LocalDateTime time ->
                (type == DeltaPrimitive.TIMESTAMP ? "TIMESTAMP '%sZ'" : "TIMESTAMP_NTZ '%s'")
                        .formatted(TimeValues.print(time));
            default -> Casts.print(value, type);
        };
    }
}
