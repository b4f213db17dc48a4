package dev.sluice.datafile.text.sample;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.DecimalType.createDecimalType;
import static io.trino.spi.type.DoubleType.DOUBLE;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.SmallintType.SMALLINT;
import static io.trino.spi.type.TinyintType.TINYINT;

import dev.sluice.datafile.text.value.NumberText;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/** What a type must hold to take some numbers. */
final class NumberRange {
    private static final List<Type> INTEGERS = List.of(TINYINT, SMALLINT, INTEGER, BIGINT);
    /** No float prints with more. */
    private static final int REAL_DIGITS = 9;

    private static final int LONG_DECIMAL_DIGITS = 20;
    private static final int INT_DECIMAL_DIGITS = 10;
    private static final int DOUBLE_BITS = 53;

    private int wholeDigits;
    private int scale;
    private int precision;
    /** Of the whole numbers, without the sign. */
    private int bits;

    private boolean onlyIntegers = true;
    private boolean doublesSuffice = true;
    private boolean finite = true;

    void add(NumberText number) {
        BigDecimal value = number.toBigDecimal().stripTrailingZeros();
        int needed = number.rescale(0)
                ? Long.SIZE - Long.numberOfLeadingZeros(number.rescaled() ^ (number.rescaled() >> 63))
                : Long.SIZE;
        wholeDigits = Math.max(wholeDigits, value.signum() == 0 ? 0 : value.precision() - value.scale());
        scale = Math.max(scale, value.scale());
        precision = Math.max(precision, value.precision());
        bits = Math.max(bits, needed);
        onlyIntegers &= number.isWrittenAsInteger();
        doublesSuffice = doublesSuffice
                && !(number.isWrittenAsInteger() && needed > DOUBLE_BITS)
                && number.survivesAs(number.toDouble());
    }

    void addNotFinite() {
        finite = false;
    }

    void addAll(NumberRange other) {
        wholeDigits = Math.max(wholeDigits, other.wholeDigits);
        scale = Math.max(scale, other.scale);
        precision = Math.max(precision, other.precision);
        bits = Math.max(bits, other.bits);
        onlyIntegers &= other.onlyIntegers;
        doublesSuffice &= other.doublesSuffice;
        finite &= other.finite;
    }

    static boolean isNumeric(Type type) {
        return INTEGERS.contains(type) || type instanceof DecimalType || type.equals(DOUBLE) || type.equals(REAL);
    }

    /** The type that changes none of the numbers, with room for those beyond the sample. */
    Optional<Type> type() {
        if (finite && onlyIntegers && bits < Long.SIZE) {
            return Optional.of(BIGINT);
        }
        if (doublesSuffice) {
            return Optional.of(DOUBLE);
        }
        return finite && wholeDigits + scale <= Decimals.MAX_PRECISION
                ? Optional.of(createDecimalType(Decimals.MAX_PRECISION, scale))
                : Optional.empty();
    }

    /** The narrowest type that holds the numbers and to which a table can widen this one, or else this one. */
    Type widen(Type type) {
        if (type instanceof DecimalType decimal) {
            return decimal(decimal.getPrecision() - decimal.getScale(), decimal.getScale())
                    .orElse(type);
        }
        if (!INTEGERS.contains(type)) {
            return precision > REAL_DIGITS ? DOUBLE : type;
        }
        if (finite && scale == 0 && bits < Long.SIZE) {
            return INTEGERS.stream()
                    .skip(INTEGERS.indexOf(type))
                    .filter(wider -> bits < Byte.SIZE << INTEGERS.indexOf(wider))
                    .findFirst()
                    .orElseThrow();
        }
        if (type.equals(BIGINT)) {
            return decimal(LONG_DECIMAL_DIGITS, 0).orElse(type);
        }
        return doublesSuffice ? DOUBLE : decimal(INT_DECIMAL_DIGITS, 0).orElse(type);
    }

    private Optional<Type> decimal(int minWholeDigits, int minScale) {
        int newScale = Math.max(scale, minScale);
        int newPrecision = Math.max(wholeDigits, minWholeDigits) + newScale;
        return finite && newPrecision <= Decimals.MAX_PRECISION
                ? Optional.of(createDecimalType(newPrecision, newScale))
                : Optional.empty();
    }
}
