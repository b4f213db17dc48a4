package dev.sluice.log.expression;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.log.schema.DeltaPrimitive.BINARY;
import static dev.sluice.log.schema.DeltaPrimitive.BOOLEAN;
import static dev.sluice.log.schema.DeltaPrimitive.BYTE;
import static dev.sluice.log.schema.DeltaPrimitive.DATE;
import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.FLOAT;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.INTERVAL_DAY;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP;
import static dev.sluice.log.schema.DeltaPrimitive.TIMESTAMP_NTZ;
import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.io.Resources;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestSparkExpression {
    private record Cell(String name, DeltaType type, Object value) {}

    private static final ImmutableList<Cell> CELLS = ImmutableList.of(
            new Cell("y", BYTE, 5L),
            new Cell("i", INTEGER, 7L),
            new Cell("l", LONG, -9_000_000_000L),
            new Cell("n", INTEGER, null),
            new Cell("f", FLOAT, (double) 0.1f),
            new Cell("dbl", DOUBLE, -2.75),
            new Cell("dec", new DeltaDecimal(10, 2), new BigDecimal("12.35")),
            new Cell("big", new DeltaDecimal(38, 18), new BigDecimal("1234567890.123456789012345678")),
            new Cell("b", BOOLEAN, true),
            new Cell("s", STRING, " Héllo Wörld😀 "),
            new Cell("bin", BINARY, utf8Slice("ab")),
            new Cell("d", DATE, LocalDate.parse("2024-02-29")),
            new Cell("ts", TIMESTAMP, LocalDateTime.parse("2024-02-29T13:14:15.123456")),
            new Cell("ntz", TIMESTAMP_NTZ, LocalDateTime.parse("1969-12-31T23:59:59.5")),
            new Cell("arr", new DeltaArray(INTEGER, true), Arrays.asList(1L, 2L, null)),
            new Cell("nothing", new DeltaArray(INTEGER, true), null),
            new Cell("m", new DeltaMap(STRING, INTEGER, true), Map.of("k", 1L)),
            new Cell(
                    "st",
                    new DeltaStruct(List.of(new DeltaField("a", INTEGER), new DeltaField("b", STRING))),
                    List.of(1L, "x")));
    private static final DeltaStruct SCHEMA = new DeltaStruct(
            CELLS.stream().map(cell -> new DeltaField(cell.name(), cell.type())).toList());

    private static Row row(ZoneId zone) {
        return new Row() {
            @Override
            public ZoneId zone() {
                return zone;
            }

            @Override
            public Object column(int index) {
                return CELLS.get(index).value();
            }

            @Override
            public LocalDateTime now() {
                return LocalDateTime.parse("2025-01-01T00:00");
            }
        };
    }

    /** Each file holds the type and the value that Spark 4.1 gave for each expression over this row, in one time zone. */
    @ParameterizedTest
    @CsvSource({"spark-expressions.txt, UTC", "spark-expressions-lord-howe.txt, Australia/Lord_Howe"})
    void agreesWithSpark(String file, ZoneId zone) throws IOException {
        List<String> recorded = Resources.readLines(Resources.getResource(file), UTF_8);
        List<String> differences = new ArrayList<>();
        for (String line : recorded) {
            List<String> parts = Splitter.on("  ==>  ").splitToList(line);
            String outcome = outcome(parts.get(0), zone);
            if (!outcome.equals(parts.get(1))) {
                differences.add(line + ", but here " + outcome);
            }
        }
        assertThat(recorded).isNotEmpty();
        assertThat(differences).isEmpty();
    }

    private static String outcome(String text) {
        return outcome(text, ZoneOffset.UTC);
    }

    private static String outcome(String text, ZoneId zone) {
        try {
            SparkExpression expression = SparkExpression.compile("test", text, SCHEMA, term -> term);
            Object value = expression.evaluate(row(zone));
            Term printed = Casts.cast(Term.literal(expression.type(), value), STRING);
            return expression.type().shortName() + (value == null ? " NULL" : " [" + printed.evaluate(row(zone)) + "]");
        } catch (TrinoException _) {
            return "error";
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            sin(i) > 0                      | the function sin
            hash(m) > 0                     | cannot be hashed
            get_json_object(s, '$[*]') = s  | JSON path '$[*]'
            get_json_object(s, s) = s       | must be a constant
            timestampadd(eon, 1, ts) > ts   | the unit eon
            d - d > INTERVAL 1 MONTH        | months or years
            d - d > 5                       | no common type
            ts + 1 > ts                     | only an interval
            decode(bin, 'UTF-16') = s       | character set 'UTF-16'
            format_string('%x', i) = s      | format '%x'
            size(sort_array(array(f))) > 0  | float or double
            arrow_cast(dbl, 'Utf8') = s     | arrow_cast from double to Utf8
            arrow_cast(1, 'UInt8') = i      | arrow_cast to UInt8
            missing > 0                     | no column missing
            st.c > 0                        | no field c
            i + 1                           | not boolean
            i >                             | at the end
            s = 'open                       | syntax
            exists(arr, (x, k) -> x > k)    | syntax
            date_format(ts, 'YYYY-ww') = s  | YYYY in the date pattern
            date_format(ts, s) = s          | must be a constant
            d > 5                           | no common type
            m = m                           | cannot be compared
            """)
    void refusesByName(String text, String reason) {
        assertThatThrownBy(() -> SparkExpression.condition("check constraint c", text, SCHEMA))
                .isInstanceOfSatisfying(
                        TrinoException.class,
                        e -> assertThat(e.getErrorCode()).isEqualTo(SLUICE_UNSUPPORTED_FEATURE.toErrorCode()))
                .hasMessageContainingAll("check constraint c", text, reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            CAST(ts AS DATE)                        | true
            ts > '2024-01-01'                       | true
            ts + INTERVAL 1 DAY                     | true
            current_date                            | true
            ts > TIMESTAMP '2024-01-01 00:00:00Z'   | false
            ts + INTERVAL 1 HOUR                    | false
            hour(ntz) + year(d + INTERVAL 1 DAY)    | false
            unix_seconds(ts)                        | false
            timestampadd(DAY, 1, ts)                | true
            timestampdiff(HOUR, ts, ts)             | true
            ts - ts                                 | true
            months_between(d, d)                    | true
            convert_timezone('UTC', ntz)            | true
            exists(arr, x -> x = hour(ts))          | true
            timestampadd(DAY, 1, ntz) - ntz         | false
            hash(d - d, ts)                         | false
            arrow_cast(ts, 'Date32')                | false
            """)
    void knowsWhatDependsOnTheZone(String text, boolean expected) {
        assertThat(SparkExpression.compile("test", text, SCHEMA, term -> term).usesZone())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            "I" + 1                          | integer [8]
            "St"."A" + st."a"                | integer [2]
            get_field("st", 'b')             | string [x]
            "st"['b']                        | string [x]
            "nobody"                         | string [nobody]
            r"i"                             | string [i]
            "i" "l"                          | string [il]
            date_format("d", "d")            | string [29]
            concat('"i"', "i") -- "l"        | string ["i"7]
            """)
    void doubleQuotesNameAColumnWhereOneCanStand(String text, String expected) {
        assertThat(outcome(text)).isEqualTo(expected);
    }

    /** These are the texts that delta-rs 1.5 stores. The zone is one in which a cast of Spark's gives another day. */
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            ts = arrow_cast('2024-02-29T13:14:15.123456', 'Timestamp(Microsecond, Some("UTC"))') ; boolean [true]
            ntz = arrow_cast('1969-12-31T23:59:59.500000', 'Timestamp(Microsecond, None)')       ; boolean [true]
            arrow_cast(ts, 'Date32') = '2024-02-29'::date   ; boolean [true]
            arrow_cast('2024-02-29', 'Date32')              ; date [2024-02-29]
            arrow_cast(1, 'Int64')                          ; long [1]
            arrow_cast(1.5, 'Decimal128(10, 2)')            ; decimal(10,2) [1.50]
            arrow_cast(i, 'Utf8View')                       ; string [7]
            arrow_cast(l, 'Int32')                          ; error
            arrow_cast('+1', 'Int32')                       ; integer [1]
            arrow_cast(' 1', 'Int32')                       ; error
            bin = decode('6162', 'hex')                     ; boolean [true]
            strpos('😀b', 'b')                              ; integer [2]
            ends_with(btrim(s), '😀')                       ; boolean [true]
            array_length(arr)                               ; integer [3]
            array_element(arr, 1) + array_element(arr, -2)  ; integer [3]
            array_element(arr, 0)                           ; integer NULL
            array_element(arr, 4)                           ; integer NULL
            'a1٣' ~ '^a\\d+$'                               ; boolean [true]
            'ad' ~ '^a\\d+$'                                ; boolean [false]
            'a1\\n' !~ '^a\\d+$'                            ; boolean [true]
            'a-b@c.de' ~ '^[a-z.-]+@(?:c|d)\\.\\w{2,}?$'    ; boolean [true]
            s ~ '[[:alpha:]]'                               ; error
            s ~ 'l++'                                       ; error
            array_has(arr, 2)                               ; boolean [true]
            arrow_cast(i, 'Int64') / -2                     ; long [-3]
            arrow_cast(i, 'Int64') / 2.0                    ; double [3.5]
            dec / arrow_cast(y + 1, 'Int64')                ; decimal(38,6) [2.058333]
            log(arrow_cast(100, 'Float64'))                 ; double [2.0]
            concat(arrow_cast(i, 'Utf8'), n, 'a\\b')        ; string [7a\\b]
            strpos('a\\', '\\')                             ; integer [2]
            substr(arrow_cast(l, 'Utf8'), 0, 3)             ; string [-9]
            substr(arrow_cast(l, 'Utf8'), -1)               ; string [-9000000000]
            left(arrow_cast(l, 'Utf8'), -8)                 ; string [-90]
            right(arrow_cast(l, 'Utf8'), -8)                ; string [000]
            rtrim(arrow_cast(l, 'Utf8'), '0')               ; string [-9]
            date_part('DOW', arrow_cast(d, 'Date32'))       ; integer [4]
            regexp_replace(arrow_cast(l, 'Utf8'), '0', '')  ; error
            """)
    void readsWhatDeltaRsStores(String text, String expected) {
        assertThat(outcome(text, ZoneId.of("Pacific/Kiritimati"))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            i > arrow_cast(1, 'Int32')  ; CAST
            strpos(s, 'a') > 0          ; instr
            s ~ 'a'                     ; RLIKE
            bin = decode('61', 'hex')   ; unhex
            """)
    void storesNothingThatOnlyDeltaRsReads(String text, String advice) {
        assertThatThrownBy(() -> QuotedNames.forStoring(text, SCHEMA)).hasMessageEndingWith("Write " + advice);
    }

    @Test
    void refusesARowOnWhichSparkReleasesDisagree() {
        SparkExpression condition = SparkExpression.condition("test", "initcap(concat('ß', s)) = s", SCHEMA);
        assertThatThrownBy(() -> condition.evaluate(row(ZoneOffset.UTC))).hasMessageContaining("begins with ß");
    }

    @Test
    void testsAnIntervalColumnOnlyForNull() {
        DeltaStruct schema = new DeltaStruct(List.of(new DeltaField("span", INTERVAL_DAY), new DeltaField("d", DATE)));
        assertThat(SparkExpression.condition("test", "span IS NOT NULL", schema).columns())
                .containsExactly(0);
        assertThatThrownBy(() -> SparkExpression.condition("test", "span > d - d", schema))
                .hasMessageContaining("interval column");
        assertThatThrownBy(() -> SparkExpression.value("test", "d - d", schema, INTERVAL_DAY))
                .hasMessageContaining("interval column");
    }

    @Test
    void takesLongExpressionsAndRefusesDeepOnes() {
        assertThat(outcome("i = 0 OR ".repeat(5000) + "i = 7")).isEqualTo("boolean [true]");
        assertThat(outcome("(".repeat(50) + "i" + ")".repeat(50))).isEqualTo("integer [7]");
        assertThat(outcome("(".repeat(5000) + "i" + ")".repeat(5000))).isEqualTo("error");
        assertThat(outcome("i + ".repeat(5000) + "i")).isEqualTo("error");
    }

    @Test
    void findsWhatAnExpressionUses() {
        assertThat(References.touches("unknown_function(`St` . a) > 0", SCHEMA, List.of("st", "A")))
                .isTrue();
        assertThat(References.touches("st.a > 0", SCHEMA, List.of("st"))).isTrue();
        assertThat(References.touches("get_field(\"St\", 'a') > 0", SCHEMA, List.of("st", "a")))
                .isTrue();
        assertThat(References.touches("exists(\"Arr\", x -> x > 0)", SCHEMA, List.of("arr")))
                .isTrue();
        assertThat(References.touches("exists(arr, x -> x > i)", SCHEMA, List.of("i")))
                .isTrue();
        assertThat(References.touches("timestampadd(day, 1, ts) > ts", SCHEMA, List.of("day")))
                .isFalse();
        assertThat(References.touches("st.a > 0", SCHEMA, List.of("st", "b"))).isFalse();
        assertThat(References.touches("year(CAST(ts AS date)) > 'ts'", SCHEMA, List.of("date")))
                .isFalse();
        assertThat(References.touches("exists(arr, x -> x > 0)", SCHEMA, List.of("arr")))
                .isTrue();
    }
}
