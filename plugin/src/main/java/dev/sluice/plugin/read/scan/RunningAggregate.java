package dev.sluice.plugin.read.scan;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.math.LongMath;
import dev.sluice.log.bounds.End;
import dev.sluice.log.bounds.OrderKey;
import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.plugin.handle.AnswerColumn;
import dev.sluice.plugin.handle.SluiceColumn;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.function.InvocationConvention;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import io.trino.spi.type.TypeUtils;
import jakarta.annotation.Nullable;
import java.lang.invoke.MethodHandle;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** One aggregate on a worker. It starts from what the log knew, and takes in the rows of the files that it did not. */
final class RunningAggregate {
    private final AnswerColumn aggregate;
    private final Type type;
    private final @Nullable End end;
    private final @Nullable MethodHandle comparison;
    private long count;
    private Block best;

    RunningAggregate(AnswerColumn aggregate, Block known, TypeOperators operators) {
        this.aggregate = aggregate;
        this.type = aggregate.type();
        this.end = aggregate.end().orElse(null);
        this.best = known;
        this.count = end == null ? BIGINT.getLong(known, 0) : 0;
        InvocationConvention convention = InvocationConvention.simpleConvention(
                InvocationConvention.InvocationReturnConvention.FAIL_ON_NULL,
                InvocationConvention.InvocationArgumentConvention.BLOCK_POSITION_NOT_NULL,
                InvocationConvention.InvocationArgumentConvention.BLOCK_POSITION_NOT_NULL);
        // The operators of Trino's own min and max, under which NaN never wins.
        this.comparison = switch (aggregate.kind()) {
            case COUNT -> null;
            case MIN -> operators.getComparisonUnorderedLastOperator(type, convention);
            case MAX -> operators.getComparisonUnorderedFirstOperator(type, convention);
        };
    }

    /** @param columns of the page */
    void add(SourcePage page, List<SluiceColumn> columns) {
        if (aggregate.argument().isEmpty()) {
            count += page.getPositionCount();
            return;
        }
        Block values = page.getBlock(columns.indexOf(aggregate.argument().get()));
        int winner = -1;
        for (int position = 0; position < values.getPositionCount(); position++) {
            if (!values.isNull(position)) {
                count++;
                winner = end != null && (winner < 0 || beats(values, position, values, winner)) ? position : winner;
            }
        }
        if (winner >= 0 && (best.isNull(0) || beats(values, winner, best, 0))) {
            best = values.getSingleValueBlock(winner);
        }
    }

    private boolean beats(Block block, int position, Block other, int otherPosition) {
        try {
            long order = (long) requireNonNull(comparison).invokeExact(block, position, other, otherPosition);
            return end == End.LOW ? order < 0 : order > 0;
        } catch (Throwable e) {
            Throwables.throwIfUnchecked(e);
            throw new IllegalStateException(e);
        }
    }

    /** Tells which files can still change the aggregate, by the best that they can hold. */
    Predicate<Optional<OrderKey>> openBounds() {
        Object value = end == null ? null : TypeUtils.readNativeValue(type, best, 0);
        if (value == null || TypeUtils.isFloatingPointNaN(type, value)) {
            return _ -> true;
        }
        DeltaType stored = aggregate.argument().orElseThrow().ref().type();
        OrderKey reached = OrderKey.of(stored, toStored(value));
        // The two zeros have one key.
        boolean tieMatters = OrderKeys.isFloatingPoint(stored) && reached.number() == OrderKeys.ofDouble(0);
        return bound -> end.isBeyond(bound.orElseThrow(), reached)
                || (tieMatters && bound.orElseThrow().equals(reached));
    }

    private Object toStored(Object value) {
        if (value instanceof LongTimestampWithTimeZone time) {
            return LongMath.saturatedAdd(
                    LongMath.saturatedMultiply(time.getEpochMillis(), 1000),
                    time.getPicosOfMilli() / Timestamps.PICOSECONDS_PER_MICROSECOND);
        }
        return type instanceof TimestampWithTimeZoneType
                ? (Object) (DateTimeEncoding.unpackMillisUtc((Long) value) * 1000)
                : value;
    }

    /** The most promising bound comes first. */
    Comparator<Optional<OrderKey>> promise() {
        return end == null ? (_, _) -> 0 : Comparator.comparing(Optional::orElseThrow, end::compare);
    }

    Block result() {
        return end == null ? TypeUtils.writeNativeValue(BIGINT, count) : best;
    }
}
