package dev.sluice.producttests;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;

/**
 * A row of a {@link DeltaRsTable}, as each engine writes it and as both must read it. The columns that are not here
 * follow from the id.
 *
 * @param note only in a table whose schema was merged
 */
record Item(int id, String region, int amount, String note) {
    static final String SQL_COLUMNS = """
            id integer, region varchar, amount integer, level tinyint, weight real, price decimal(10, 2),
            seen timestamp(6) with time zone, detail row(code integer, day date), tags array(integer)""";
    static final String ARROW_COLUMNS = """
            ('id', 'int32'), ('region', 'string'), ('amount', 'int32'), ('level', 'int8'), ('weight', 'float32'),
            ('price', pyarrow.decimal128(10, 2)), ('seen', pyarrow.timestamp('us', 'UTC')),
            ('detail', pyarrow.struct([('code', 'int32'), ('day', 'date32')])), ('tags', pyarrow.list_(pyarrow.int32()))""";
    static final String NAMES = "id, region, amount, level, weight, price, seen, detail, tags";
    /** Makes of Trino's values the text of {@link #text}. */
    static final String SQL_TEXT =
            "id, region, amount, level, weight, price, to_iso8601(seen), format('%s+%s', detail.code, detail.day), array_join(tags, '+')";

    /** As partition values, these need escaping in both a path and the log. */
    private static final List<String> REGIONS = List.of("north", "süd ost", "a/b=c%20");

    static Item of(int id) {
        return new Item(id, id % 4 == 3 ? null : REGIONS.get(id % 4), id * 10, null);
    }

    Item withAmount(int other) {
        return new Item(id, region, other, note);
    }

    Item withRegion(String other) {
        return new Item(id, other, amount, note);
    }

    Item withNote(String other) {
        return new Item(id, region, amount, other);
    }

    String text(boolean withNote) {
        return fill("%1$s, %2$s, %3$s, %4$s, %5$s, %6$s, %7$s, %1$s+%8$s, %1$s+%4$s", region)
                + (withNote ? ", " + note : "");
    }

    String sql(boolean withNote) {
        return fill(
                        "(%1$s, %2$s, %3$s, %4$s, %5$s, %6$s, from_iso8601_timestamp_nanos('%7$s'), ROW(%1$s, DATE '%8$s'), ARRAY[%1$s, %4$s]",
                        quote(region, "NULL"))
                + (withNote ? ", " + quote(note, "NULL") + ")" : ")");
    }

    String python() {
        return fill("""
                        dict(id=%1$s, region=%2$s, amount=%3$s, level=%4$s, weight=%5$s, price=Decimal('%6$s'),
                        seen=datetime.datetime.fromisoformat('%7$s'),
                        detail=dict(code=%1$s, day=datetime.date.fromisoformat('%8$s')), tags=[%1$s, %4$s]""", quote(region, "None")) + ", note=" + quote(note, "None") + ")";
    }

    private String fill(String template, String regionText) {
        String seen = Instant.parse("2024-02-29T23:59:59.999999Z")
                .plusSeconds(id * 40_000L)
                .toString();
        return template.formatted(
                id,
                regionText,
                amount,
                id % 5,
                id + 0.25f,
                BigDecimal.valueOf(id * 101L, 2),
                seen,
                seen.substring(0, 10));
    }

    private static String quote(String text, String none) {
        return text == null ? none : "'" + text + "'";
    }
}
