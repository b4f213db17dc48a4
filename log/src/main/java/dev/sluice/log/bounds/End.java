package dev.sluice.log.bounds;

/** The low or the high end of a column's order. */
public enum End {
    LOW,
    HIGH;

    public End opposite() {
        return this == LOW ? HIGH : LOW;
    }

    /** No key lies beyond it. */
    public OrderKey limit() {
        return this == LOW ? OrderKey.LOWEST : OrderKey.HIGHEST;
    }

    /** Whether the first key is strictly nearer to this end. */
    public boolean isBeyond(OrderKey key, OrderKey other) {
        return compare(key, other) < 0;
    }

    public OrderKey outermost(OrderKey key, OrderKey other) {
        return isBeyond(other, key) ? other : key;
    }

    /** Sorts keys from this end on. */
    public int compare(OrderKey key, OrderKey other) {
        return this == LOW ? key.compareTo(other) : other.compareTo(key);
    }
}
