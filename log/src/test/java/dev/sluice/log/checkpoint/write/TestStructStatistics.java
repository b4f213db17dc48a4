package dev.sluice.log.checkpoint.write;

import static dev.sluice.log.checkpoint.write.WrittenCheckpoint.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeWidening;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestStructStatistics {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            boolean                     | true                                  | true
            tinyint                     | -128                                  | -128
            tinyint                     | 128                                   | null
            bigint                      | 9223372036854775807                   | 9223372036854775807
            bigint                      | "9223372036854775807"                 | null
            bigint                      | 1.0E18                                | null
            bigint                      | {"a":[1]}                             | null
            bigint                      | [1]                                   | null
            double                      | 7                                     | 7.0
            double                      | "-Infinity"                           | -Infinity
            double                      | Infinity                              | Infinity
            double                      | "NaN"                                 | null
            double                      | "many"                                | null
            real                        | 1.100000023841858                     | 1.1
            real                        | NaN                                   | null
            decimal(10,4)               | 12.34                                 | 12.3400
            decimal(10,4)               | "-1E-4"                               | -0.0001
            decimal(10,1)               | 0.25                                  | null
            decimal(3,1)                | 100                                   | null
            decimal(10,1)               | 1e999999999                           | null
            decimal(38,2)               | 123456789012345678901.23              | 123456789012345678901.23
            decimal(38,2)               | 1.2345678901234568e20                 | null
            decimal(38,18)              | 1.5                                   | null
            decimal(38,18)              | "1.5"                                 | 1.500000000000000000
            decimal(38,18)              | 1.500000000000000000                  | 1.500000000000000000
            decimal(38,0)               | 1234567890123456768                   | null
            decimal(38,0)               | 9223372036854775807                   | null
            varchar                     | "é😀"                                 | é😀
            varchar                     | "a\\ud83d"                            | null
            varchar                     | 5                                     | null
            varchar                     | null                                  | null
            date                        | "2024-02-29"                          | 2024-02-29
            date                        | "2023-02-29"                          | null
            timestamp(6)                | "2024-01-02"                          | 2024-01-02 00:00:00.000000
            timestamp(6)                | "2024-01-02 03:04:05.678"             | 2024-01-02 03:04:05.678000
            timestamp(6)                | "2024-01-02T03:04:05.678Z"            | 2024-01-02 03:04:05.678000
            timestamp(6)                | "2024-01-02T03:04:05.678+01:00"       | null
            timestamp(6) with time zone | "2024-01-02T03:04:05.678+01:00"       | 2024-01-02 02:04:05.678000 UTC
            timestamp(6) with time zone | "1900-01-02T03:04:05.678+00:19"       | null
            timestamp(6) with time zone | "2024-01-02T03:04:05.678"             | null
            """)
    void aBoundIsCarriedExactlyOrNotAtAll(String type, String json, String expected) throws IOException {
        assertThat(bounds(schema("x " + type), type, json))
                .isEqualTo("[[[%s], [%s], 3]]".formatted(expected, expected));
    }

    @Test
    void digitsPastTheMicrosecondRoundOutwards() throws IOException {
        assertThat(bounds(schema("x timestamp(6)"), "timestamp(6)", "\"2024-01-02T00:00:00.0000015\""))
                .isEqualTo("[[[2024-01-02 00:00:00.000001], [2024-01-02 00:00:00.000002], 3]]");
    }

    @Test
    void aFloatsDigitsAreNoBoundForTheWidenedColumn() throws IOException {
        DeltaField widened = new DeltaField("x", DeltaPrimitive.DOUBLE)
                .withMetadata(
                        TypeWidening.TYPE_CHANGES,
                        LogJson.MAPPER.readTree("[{\"fromType\":\"float\",\"toType\":\"double\"}]"));
        TableSchema schema = new TableSchema(new DeltaStruct(List.of(widened)), ColumnMappingMode.NONE, List.of());
        assertThat(bounds(schema, "double", "1.1")).isEqualTo("[[[null], [null], 3]]");
        assertThat(bounds(schema, "double", "1.5")).isEqualTo("[[[1.5], [1.5], 3]]");
        assertThat(bounds(schema, "double", "1.234567890123")).isEqualTo("[[[1.234567890123], [1.234567890123], 3]]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"numRecords":3,"nullCount":{"s":{"x":1},"a":2},"tightBounds":false}    | [[3, [[1], 2], false]]
            {"nullCount":{"s":7,"a":{"element":1},"gone":1},"z":[{}],"numRecords":3} | [[3, [null, null], null]]
            {"numRecords":"3","nullCount":{"s":{"x":-1}},"tightBounds":true}        | [[3, [[null], null], true]]
            {"numRecords":3,"nullCount":{"a":2},"minValues":{"s":oops               | [[3, null, null]]
            {"numRecords":3,"nullCo                                                 | [[3, null, null]]
            {"numRecords":3,                                                        | [[3, null, null]]
            {"numRecords":3                                                         | [null]
            not json                                                                | [null]
            null                                                                    | [null]
            ''                                                                      | [null]
            """)
    void theRowCountSurvivesWhatFollowsIt(String json, String expected) throws IOException {
        assertThat(read(
                        schema("s row(x bigint), a array(bigint)"),
                        json,
                        "numRecords bigint, nullCount row(s row(x bigint), a bigint), tightBounds boolean"))
                .isEqualTo(expected);
    }

    private static String bounds(TableSchema schema, String type, String json) throws IOException {
        return read(
                schema,
                "{\"minValues\":{\"x\":%s},\"maxValues\":{\"x\":%s},\"numRecords\":3}".formatted(json, json),
                "minValues row(x %s), maxValues row(x %s), numRecords bigint".formatted(type, type));
    }

    private static String read(TableSchema schema, String statistics, String fields) throws IOException {
        return WrittenCheckpoint.of(schema, Map.of(), true, List.of(AddFile.written("f", Map.of(), 1, 2, statistics)))
                .read("add", "row(stats_parsed row(" + fields + "))")
                .getFirst();
    }
}
