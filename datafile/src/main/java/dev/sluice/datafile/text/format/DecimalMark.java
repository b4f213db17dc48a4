package dev.sluice.datafile.text.format;

public enum DecimalMark {
    POINT,
    COMMA,
    /** Nothing speaks for a comma, so 1.234 has a fraction. But 1,234 is ambiguous. */
    LIKELY_POINT,
    /** Each value must show its own mark. */
    UNKNOWN
}
