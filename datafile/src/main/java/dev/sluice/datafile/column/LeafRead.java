package dev.sluice.datafile.column;

import io.trino.spi.type.Type;

/**
 * How a primitive of the file becomes one of the table.
 *
 * @param storedType the type that Trino's reader is asked for
 * @param firstOrderedValue from this stored value on the conversion keeps the order, so that bounds stay bounds. Only
 *     a change of calendar has such a limit.
 */
public record LeafRead(Type storedType, Conversion conversion, long firstOrderedValue) {
    public LeafRead(Type storedType, Conversion conversion) {
        this(storedType, conversion, Long.MIN_VALUE);
    }

    public boolean changesCalendar() {
        return firstOrderedValue != Long.MIN_VALUE;
    }

    static LeafRead unchanged(Type type) {
        return new LeafRead(type, Conversion.NONE);
    }
}
