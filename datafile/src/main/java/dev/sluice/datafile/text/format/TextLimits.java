package dev.sluice.datafile.text.format;

/** What keeps the time and memory that a hostile or damaged file can take in proportion to its size. */
public final class TextLimits {
    public static final int MAX_RECORD_SIZE = 16 << 20;
    /** Nested fields count too. */
    public static final int MAX_COLUMNS = 10_000;

    public static final int MAX_NESTING = 100;
    public static final int MAX_NUMBER_LENGTH = 1_000;
    /** In the arrays and maps of one record. The fields that an element lacks count too, since each becomes a null. */
    public static final int MAX_RECORD_VALUES = 16_000_000;

    public static final int MAX_EXPANSION = 500;
    /** Up to this size a compressed file may expand by any factor. */
    public static final int FREE_EXPANSION_BYTES = 128 << 20;

    private TextLimits() {}

    public static BadTextException tooManyColumns() {
        return BadTextException.pastLimit("there are more columns and fields than the limit of " + MAX_COLUMNS);
    }
}
