package dev.sluice.log.expression;

import static dev.sluice.log.schema.DeltaPrimitive.BINARY;
import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.BYTE;
import static dev.sluice.log.schema.DeltaPrimitive.DATE;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.FLOAT;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.INTERVAL_DAY_TO_SECOND;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.SHORT;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP_NTZ;
import static dev.sluice.log.schema.DeltaPrimitive.VOID;
import static java.util.Locale.ENGLISH;

import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import java.util.List;

/** Spark's type names, and the types that its ANSI mode brings mixed operands to. */
final class SparkTypes {
    static final int MAX_PRECISION = 38;

    private SparkTypes() {}

    static DeltaType named(String name) {
        return parse(new Tokens(name, Dialect.SPARK));
    }

    static DeltaType parse(Tokens tokens) {
        String name = tokens.name().toLowerCase(ENGLISH);
        return switch (name) {
            case "boolean" -> BOOLEAN;
            case "tinyint", "byte" -> BYTE;
            case "smallint", "short" -> SHORT;
            case "int", "integer" -> INTEGER;
            case "bigint", "long" -> LONG;
            case "float", "real" -> FLOAT;
            case "double" -> DOUBLE;
            case "string" -> STRING;
            case "binary" -> BINARY;
            case "date" -> DATE;
            case "timestamp", "timestamp_ltz" -> TIMESTAMP;
            case "timestamp_ntz" -> TIMESTAMP_NTZ;
            case "decimal", "dec", "numeric" -> parseDecimal(tokens);
            case "char", "varchar" -> {
                // A cast ignores the length.
                tokens.expect("(");
                tokens.integer();
                tokens.expect(")");
                yield STRING;
            }
            default -> throw Errors.unsupported("a cast to %s is not supported".formatted(name));
        };
    }

    private static DeltaType parseDecimal(Tokens tokens) {
        if (!tokens.accept("(")) {
            return new DeltaDecimal(10, 0);
        }
        int precision = tokens.integer();
        int scale = tokens.accept(",") ? tokens.integer() : 0;
        tokens.expect(")");
        if (precision < 1 || precision > MAX_PRECISION || scale > precision) {
            throw Errors.unsupported("decimal(%s,%s) is out of range".formatted(precision, scale));
        }
        return new DeltaDecimal(precision, scale);
    }

    static boolean isWhole(DeltaType type) {
        return type == BYTE || type == SHORT || type == INTEGER || type == LONG;
    }

    static boolean isFloating(DeltaType type) {
        return type == FLOAT || type == DOUBLE;
    }

    static boolean isNumber(DeltaType type) {
        return isWhole(type) || isFloating(type) || type instanceof DeltaDecimal;
    }

    static boolean isTime(DeltaType type) {
        return type == DATE || type == TIMESTAMP || type == TIMESTAMP_NTZ;
    }

    static int bits(DeltaType whole) {
        return switch (whole) {
            case DeltaPrimitive.BYTE -> Byte.SIZE;
            case DeltaPrimitive.SHORT -> Short.SIZE;
            case DeltaPrimitive.INTEGER -> Integer.SIZE;
            default -> Long.SIZE;
        };
    }

    static DeltaDecimal asDecimal(DeltaType exact) {
        return switch (exact) {
            case DeltaDecimal decimal -> decimal;
            case DeltaPrimitive.BYTE -> new DeltaDecimal(3, 0);
            case DeltaPrimitive.SHORT -> new DeltaDecimal(5, 0);
            case DeltaPrimitive.INTEGER -> new DeltaDecimal(10, 0);
            default -> new DeltaDecimal(20, 0);
        };
    }

    static DeltaType common(List<Term> terms) {
        return terms.stream().map(Term::type).reduce(VOID, SparkTypes::common);
    }

    static DeltaType common(DeltaType left, DeltaType right) {
        if (left.equals(right) || right == VOID) {
            return left;
        }
        if (left == VOID) {
            return right;
        }
        if (left == STRING || right == STRING) {
            DeltaType other = left == STRING ? right : left;
            if (isNumber(other)) {
                return isWhole(other) ? LONG : DOUBLE;
            }
            if (isTime(other) || other == BOOLEAN || other == BINARY) {
                return other;
            }
        }
        if (isNumber(left) && isNumber(right)) {
            return commonNumber(left, right);
        }
        if (isTime(left) && isTime(right)) {
            return left == TIMESTAMP || right == TIMESTAMP ? TIMESTAMP : TIMESTAMP_NTZ;
        }
        if (TimeDistances.isDistance(left) && TimeDistances.isDistance(right)) {
            return INTERVAL_DAY_TO_SECOND;
        }
        if (left instanceof DeltaArray first && right instanceof DeltaArray second) {
            return new DeltaArray(common(first.elementType(), second.elementType()), true);
        }
        throw Errors.unsupported("%s and %s have no common type".formatted(left.shortName(), right.shortName()));
    }

    private static DeltaType commonNumber(DeltaType left, DeltaType right) {
        if (isFloating(left) || isFloating(right)) {
            return DOUBLE;
        }
        if (isWhole(left) && isWhole(right)) {
            return bits(left) > bits(right) ? left : right;
        }
        DeltaDecimal first = asDecimal(left);
        DeltaDecimal second = asDecimal(right);
        int wholeDigits = Math.max(first.precision() - first.scale(), second.precision() - second.scale());
        int scale = Math.min(Math.max(first.scale(), second.scale()), MAX_PRECISION - wholeDigits);
        return new DeltaDecimal(wholeDigits + scale, scale);
    }
}
