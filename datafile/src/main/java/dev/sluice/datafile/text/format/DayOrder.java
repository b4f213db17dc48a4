package dev.sluice.datafile.text.format;

/** How to read a date that ends with its year. */
public enum DayOrder {
    DAY_FIRST,
    MONTH_FIRST,
    /** Each value must show its own order. */
    UNKNOWN
}
