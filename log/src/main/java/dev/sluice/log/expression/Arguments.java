package dev.sluice.log.expression;

import io.airlift.slice.Slice;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;

/** The values given to a function, none of them NULL. */
final class Arguments {
    private final Object[] values;

    Arguments(Object[] values) {
        this.values = values;
    }

    int count() {
        return values.length;
    }

    Object get(int index) {
        return values[index];
    }

    long whole(int index) {
        return (Long) values[index];
    }

    double real(int index) {
        return (Double) values[index];
    }

    BigDecimal decimal(int index) {
        return Casts.exact((Number) values[index]);
    }

    String text(int index) {
        return (String) values[index];
    }

    byte[] bytes(int index) {
        return ((Slice) values[index]).getBytes();
    }

    List<?> list(int index) {
        return (List<?>) values[index];
    }

    ZoneId zone(int index) {
        return (ZoneId) values[index];
    }

    LocalDateTime time(int index) {
        return (LocalDateTime) values[index];
    }
}
