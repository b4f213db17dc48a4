package dev.sluice.plugin.read.computed;

import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import java.util.Optional;

/** The operators of arithmetic. Only doubles are divided. */
public enum Operator {
    ADD("+"),
    SUBTRACT("-"),
    MULTIPLY("*"),
    DIVIDE("/");

    /** Trino keeps so many digits of a product's fraction, however long the rest is. */
    private static final int MIN_PRODUCT_SCALE = 6;

    private final String symbol;

    Operator(String symbol) {
        this.symbol = symbol;
    }

    String symbol() {
        return symbol;
    }

    boolean commutes() {
        return this == ADD || this == MULTIPLY;
    }

    /** Empty where Trino would round the result. */
    Optional<DecimalType> exactType(DecimalType left, DecimalType right) {
        int leftWhole = left.getPrecision() - left.getScale();
        int rightWhole = right.getPrecision() - right.getScale();
        int scale = this == MULTIPLY ? left.getScale() + right.getScale() : Math.max(left.getScale(), right.getScale());
        int whole = this == MULTIPLY ? leftWhole + rightWhole : Math.max(leftWhole, rightWhole);
        int keptScale = Math.max(Decimals.MAX_PRECISION - whole, this == MULTIPLY ? MIN_PRODUCT_SCALE : 0);
        int precision = Math.min(Decimals.MAX_PRECISION, whole + scale + (this == MULTIPLY ? 0 : 1));
        return this == DIVIDE || scale > keptScale
                ? Optional.empty()
                : Optional.of(DecimalType.createDecimalType(precision, scale));
    }

    double apply(double left, double right) {
        return switch (this) {
            case ADD -> left + right;
            case SUBTRACT -> left - right;
            case MULTIPLY -> left * right;
            case DIVIDE -> left / right;
        };
    }

    long apply(long left, long right) {
        return switch (this) {
            case ADD -> Math.addExact(left, right);
            case SUBTRACT -> Math.subtractExact(left, right);
            case MULTIPLY -> Math.multiplyExact(left, right);
            case DIVIDE -> throw new IllegalStateException("Only doubles are divided");
        };
    }
}
