package dev.sluice.plugin.read.computed;

import static io.trino.spi.type.DoubleType.DOUBLE;

import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Int128Math;
import io.trino.spi.type.Type;

/** Arithmetic on blocks. A scan takes it only from a fresh view, for which Trino did it on the same rows, so it cannot overflow. */
final class Numbers {
    private Numbers() {}

    static Block calculate(Formula.Arithmetic formula, Block left, Block right) {
        Type type = formula.type();
        Operator operator = formula.operator();
        boolean isDouble = type.equals(DOUBLE);
        BlockBuilder result = type.createBlockBuilder(null, left.getPositionCount());
        for (int row = 0; row < left.getPositionCount(); row++) {
            if (left.isNull(row) || right.isNull(row)) {
                result.appendNull();
            } else if (isDouble) {
                DOUBLE.writeDouble(result, operator.apply(DOUBLE.getDouble(left, row), DOUBLE.getDouble(right, row)));
            } else if (type instanceof DecimalType decimal) {
                write(decimal, result, decimal(formula, decimal.getScale(), left, right, row));
            } else {
                type.writeLong(result, operator.apply(type.getLong(left, row), type.getLong(right, row)));
            }
        }
        return result.build();
    }

    private static Int128 decimal(Formula.Arithmetic formula, int scale, Block left, Block right, int row) {
        DecimalType leftType = (DecimalType) formula.operands().getFirst().type();
        DecimalType rightType = (DecimalType) formula.operands().getLast().type();
        Int128 first = read(leftType, left, row);
        Int128 second = read(rightType, right, row);
        if (formula.operator() == Operator.MULTIPLY) {
            return Int128Math.multiply(first, second);
        }
        return Int128Math.subtract(
                Int128Math.rescale(first, scale - leftType.getScale()),
                Int128Math.rescale(
                        formula.operator() == Operator.ADD ? Int128Math.negate(second) : second,
                        scale - rightType.getScale()));
    }

    static Block widen(Formula.Widened formula, Block integers) {
        Type from = formula.number().type();
        Type type = formula.type();
        boolean isDouble = type.equals(DOUBLE);
        BlockBuilder result = type.createBlockBuilder(null, integers.getPositionCount());
        for (int row = 0; row < integers.getPositionCount(); row++) {
            if (integers.isNull(row)) {
                result.appendNull();
            } else if (isDouble) {
                DOUBLE.writeDouble(result, (double) from.getLong(integers, row));
            } else if (type instanceof DecimalType decimal) {
                write(
                        decimal,
                        result,
                        Int128Math.rescale(Int128.valueOf(from.getLong(integers, row)), decimal.getScale()));
            } else {
                type.writeLong(result, from.getLong(integers, row));
            }
        }
        return result.build();
    }

    private static Int128 read(DecimalType type, Block block, int row) {
        return type.isShort() ? Int128.valueOf(type.getLong(block, row)) : (Int128) type.getObject(block, row);
    }

    private static void write(DecimalType type, BlockBuilder block, Int128 unscaled) {
        if (type.isShort()) {
            type.writeLong(block, unscaled.toLongExact());
        } else {
            type.writeObject(block, unscaled);
        }
    }
}
