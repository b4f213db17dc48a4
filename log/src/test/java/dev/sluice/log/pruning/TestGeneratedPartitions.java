package dev.sluice.log.pruning;

import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.TableSchema;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.DateType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestGeneratedPartitions {
    private static final ImmutableMap<String, DeltaPrimitive> TYPES = ImmutableMap.of(
            "ts",
            DeltaPrimitive.TIMESTAMP,
            "ntz",
            DeltaPrimitive.TIMESTAMP_NTZ,
            "date",
            DeltaPrimitive.DATE,
            "int",
            DeltaPrimitive.INTEGER,
            "text",
            DeltaPrimitive.STRING);

    /** The partition columns as type and expression, then a source value, a partition that may hold it and one that cannot. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ts   | date CAST(x AS DATE)                        | 2024-03-01 10:00:00 | 2024-02-29          | 2024-02-28
            ts   | date date(x)                                | 2024-03-01 10:00:00 | 2024-03-02          | 2024-03-03
            ntz  | date to_date(X)                             | 2024-03-01 00:00:00 | 2024-03-01          | 2024-02-29
            ts   | int YEAR(x)                                 | 2024-01-01 05:00:00 | 2023                | 2025
            ts   | int month(x)                                | 2024-12-31 12:00:00 | 1                   | 2
            ts   | int year(x);int month(x);int day(x)         | 2024-01-01 05:00:00 | 2023;12;31          | 2024;12;31
            ts   | date date(x);int hour(x)                    | 2024-01-01 20:00:00 | 2024-01-02;10       | 2024-01-02;15
            ntz  | int hour(x)                                 | 2024-01-01 20:59:59 | 20                  | 21
            date | int year(x);int quarter(x)                  | 2024-04-01          | 2024;2              | 2024;1
            date | text cast(extract(YEAR FROM x) AS string)   | 2024-04-01          | 2024                | 2023
            ts   | text date_format(x, 'yyyy-MM')              | 2024-02-01 01:00:00 | 2024-01             | 2024-03
            ts   | text date_format(x, "dd/MM/yyyy'T'HH")      | 2024-02-01 01:00:00 | 31/01/2024T13       | 31/01/2024T01
            ts   | int cast(date_format(x, 'yyyyMMdd') AS int) | 2024-02-01 01:00:00 | 20240131            | 20240202
            ts   | ts date_trunc('MONTH', x)                   | 2024-03-31 22:00:00 | 2024-02-29T23:00:00Z | 2024-01-31T23:00:00Z
            date | date trunc(x, 'year')                       | 2024-12-31          | 2024-01-01          | 2025-01-01
            text | text substring(x, 1, 2)                     | abc                 | ab                  | ac
            int  | int x                                       | 7                   | 7                   | 8
            """)
    void aValueOfTheSourceRulesOutPartitions(
            String source, String generated, String value, String possible, String impossible) {
        PartitionPredicate predicate = predicate(source, generated, value).orElseThrow();
        assertThat(predicate.mayMatch(values(predicate, possible))).isTrue();
        assertThat(predicate.mayMatch(values(predicate, impossible))).isFalse();
        assertThat(predicate.mayMatch(values(predicate, ";;"))).as("NULL").isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ts   | int year(x) + 1                           | 2024-06-01 00:00:00 | 2025
            ts   | int year(x + INTERVAL 1 YEAR)             | 2024-06-01 00:00:00 | 2025
            ts   | text date_format(x, 'YYYY-ww')            | 2024-06-01 00:00:00 | 2020-01
            ts   | text date_format(x, 'yyyy-MM')            | 2024-06-01 00:00:00 | June
            ts   | int hour(to_date(x))                      | 2024-06-01 12:00:00 | 0
            ts   | date date(x)                              | 1500-03-01 12:00:00 | 1500-02-20
            text | int year(x)                               | 2024-06-01          | 2020
            text | text substring(x, 2, 2)                   | abc                 | bc
            text | text x ?? 1                               | abc                 | b
            """)
    void whatIsNotUnderstoodRulesOutNothing(String source, String generated, String value, String partition) {
        assertThat(predicate(source, generated, value)
                        .map(predicate -> predicate.mayMatch(values(predicate, partition)))
                        .orElse(true))
                .isTrue();
    }

    private static Optional<PartitionPredicate> predicate(String source, String generated, String value) {
        DeltaField input = new DeltaField("x", TYPES.get(source));
        List<DeltaField> partitions = new ArrayList<>();
        for (String column : Splitter.on(';').split(generated)) {
            List<String> parts = Splitter.on(' ').limit(2).splitToList(column);
            partitions.add(new DeltaField("p" + partitions.size(), TYPES.get(parts.getFirst()))
                    .withText(DeltaField.GENERATION_EXPRESSION, Optional.of(parts.getLast())));
        }
        TableSchema schema = new TableSchema(
                new DeltaStruct(
                        Stream.concat(Stream.of(input), partitions.stream()).toList()),
                ColumnMappingMode.NONE,
                partitions.stream().map(DeltaField::name).toList());
        Type type =
                switch (source) {
                    case "ts" -> TIMESTAMP_TZ_MICROS;
                    case "ntz" -> TIMESTAMP_MICROS;
                    case "date" -> DateType.DATE;
                    case "int" -> IntegerType.INTEGER;
                    default -> VARCHAR;
                };
        Domain domain =
                Domain.singleValue(type, StoredValues.toTrino(type, PartitionValues.parse(input.type(), value)));
        return GeneratedPartitions.of(
                schema, TupleDomain.withColumnDomains(Map.of(new FileColumn.Data(schema.ref(input)), domain)));
    }

    private static List<Object> values(PartitionPredicate predicate, String partition) {
        Iterator<String> texts = Splitter.on(';').split(partition).iterator();
        return predicate.columns().stream()
                .map(column -> PartitionValues.parse(column.type(), texts.next()))
                .toList();
    }
}
