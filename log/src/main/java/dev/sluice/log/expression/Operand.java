package dev.sluice.log.expression;

import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.airlift.slice.Slice;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Optional;

/** A function's parameter: the type that its argument is cast to, and the class of that type's values. */
record Operand<T>(DeltaType type, Class<T> valueClass, boolean takesBinary, Optional<T> byDefault) {
    static final Operand<String> TEXT = of(DeltaPrimitive.STRING, String.class);
    /** For the functions that Spark computes on bytes when it is given binary. */
    static final Operand<String> CHARS = new Operand<>(DeltaPrimitive.STRING, String.class, false, Optional.empty());

    static final Operand<Slice> BYTES = of(DeltaPrimitive.BINARY, Slice.class);
    static final Operand<Long> INT = of(DeltaPrimitive.INTEGER, Long.class);
    static final Operand<Long> BIGINT = of(DeltaPrimitive.LONG, Long.class);
    static final Operand<Double> REAL = of(DeltaPrimitive.DOUBLE, Double.class);
    static final Operand<LocalDate> DAY = of(DeltaPrimitive.DATE, LocalDate.class);
    static final Operand<LocalDateTime> INSTANT = of(DeltaPrimitive.TIMESTAMP, LocalDateTime.class);

    static <T> Operand<T> of(DeltaType type, Class<T> valueClass) {
        return new Operand<>(type, valueClass, true, Optional.empty());
    }

    Operand<T> orElse(T value) {
        return new Operand<>(type, valueClass, takesBinary, Optional.of(value));
    }

    T read(Arguments values, int index) {
        return index < values.count() ? valueClass.cast(values.get(index)) : byDefault.orElseThrow();
    }
}
