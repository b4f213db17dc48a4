package dev.sluice.log.bounds;

import static io.airlift.slice.Slices.wrappedBuffer;

import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;

/** One of {@link OrderKeys} of either kind. The part that a type does not use is zero or empty. */
public record OrderKey(long number, Slice bytes) implements Comparable<OrderKey> {
    /** At or below every key. */
    public static final OrderKey LOWEST = of(Long.MIN_VALUE);

    /** Above every key. */
    public static final OrderKey HIGHEST = new OrderKey(Long.MAX_VALUE, wrappedBuffer(new byte[] {0}));

    public static OrderKey of(long number) {
        return new OrderKey(number, Slices.EMPTY_SLICE);
    }

    static OrderKey of(byte[] bytes) {
        return new OrderKey(0, wrappedBuffer(bytes));
    }

    public static OrderKey of(DeltaType type, Object stored) {
        return OrderKeys.kind(type) == OrderKeys.Kind.NUMBER
                ? of(OrderKeys.number(type, stored))
                : of(OrderKeys.bytes(stored));
    }

    public Object toStored(DeltaType type) {
        return OrderKeys.kind(type) == OrderKeys.Kind.NUMBER
                ? OrderKeys.stored(type, number)
                : OrderKeys.stored(type, bytes.getBytes());
    }

    @Override
    public int compareTo(OrderKey other) {
        return number != other.number ? Long.compare(number, other.number) : bytes.compareTo(other.bytes);
    }
}
