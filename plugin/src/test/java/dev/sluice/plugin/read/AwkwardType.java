package dev.sluice.plugin.read;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A type with the values that statistics get wrong most easily.
 *
 * @param functions over a column, each with the constants to compare it to
 */
record AwkwardType(String name, String type, List<String> values, Map<String, List<String>> functions) {
    private static final String LONG_TEXT = "p".repeat(31);
    private static final List<String> DATES =
            List.of("DATE '1969-12-31'", "DATE '1970-01-01'", "DATE '2024-02-29'", "DATE '1500-03-01'");
    private static final String TIMES =
            "1969-12-31 23:59:59.999999|1970-01-01 00:00:00|2024-02-29 01:02:03.456|2024-02-29 01:02:03.456001|2024-02-29 01:02:03.456999"
                    + "|2024-02-29 23:59:59.9999|1500-03-01 12:00:00|9999-12-31 23:59:59.999999";

    static final List<AwkwardType> ALL = List.of(
            new AwkwardType("flag", "boolean", "true|false", Map.of()),
            new AwkwardType("tiny", "tinyint", "-128|-1|0|127", Map.of()),
            new AwkwardType(
                    "big",
                    "bigint",
                    "-9223372036854775808|-1|0|1|9007199254740993|9223372036854775807",
                    Map.of("%s %% 2", List.of("0", "1"))),
            new AwkwardType("float4", "real", "NaN|-Infinity|Infinity|-0.0|0.0|0.1|1e-45|3.4028235e38", Map.of()),
            new AwkwardType(
                    "float8",
                    "double",
                    "NaN|-Infinity|Infinity|-0.0|0.0|0.1|4.9e-324|-1.7976931348623157e308",
                    Map.of()),
            new AwkwardType("price", "decimal(5,2)", "-999.99|-0.01|0|0.1|999.99", Map.of()),
            new AwkwardType(
                    "huge",
                    "decimal(38,6)",
                    "-99999999999999999999999999999999.999999|-1|0|100000000000000000000.000001|100000000000000000000.000002|99999999999999999999999999999999.999999",
                    Map.of()),
            new AwkwardType(
                    "text",
                    "varchar",
                    "| |a|a%|ab|é|\uFFFD|😀|\uDBFF\uDFFF|%s|%s😀x|%s\uFFFDy|%s\uDBFF\uDFFFz|%spq"
                            .replace("%s", LONG_TEXT),
                    Map.of("length(%s)", List.of("1", "33"))),
            new AwkwardType(
                    "day",
                    "date",
                    "0001-01-01|1500-03-01|1969-12-31|1970-01-01|2024-02-29|9999-12-31",
                    Map.of("year(%s)", List.of("1970", "2024"), "date_trunc('month', %s)", DATES)),
            new AwkwardType(
                    "local", "timestamp(6)", TIMES, Map.of("CAST(%s AS date)", DATES, "date_trunc('day', %s)", DATES)),
            new AwkwardType(
                    "zoned",
                    "timestamp(6) with time zone",
                    TIMES.replace("|", " UTC|") + " UTC",
                    Map.of(
                            "CAST(%s AS date)",
                            DATES,
                            "year(%s)",
                            List.of("1969", "2024"),
                            "date_trunc('hour', %s)",
                            List.of(
                                    "TIMESTAMP '2024-02-29 01:00:00 UTC'",
                                    "TIMESTAMP '2024-02-29 06:30:00 +05:30'",
                                    "TIMESTAMP '1969-12-31 23:30:00 UTC'"))));

    private AwkwardType(String name, String type, String values, Map<String, List<String>> functions) {
        this(name, type, Splitter.on('|').splitToList(values), new TreeMap<>(functions));
    }

    boolean isFloatingPoint() {
        return name.startsWith("float");
    }
}
