package dev.sluice.plugin.read.statistics;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.airlift.stats.cardinality.HyperLogLog;
import io.trino.spi.statistics.ColumnStatisticMetadata;
import io.trino.spi.statistics.ColumnStatisticType;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatisticType;
import io.trino.spi.statistics.TableStatisticsMetadata;
import io.trino.spi.type.HyperLogLogType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/**
 * What Trino computed over the rows of one write or analysis.
 *
 * @param columns by the names that Trino knows them by
 */
record Measurement(long rows, Map<String, ColumnSketch> columns) {
    private static final ImmutableSet<String> UNMEASURED_TYPES =
            ImmutableSet.of("array", "map", "row", "json", "variant", "unknown");

    static boolean canMeasure(Type type) {
        return type.isComparable() && !UNMEASURED_TYPES.contains(type.getBaseName());
    }

    /** What to ask Trino for. */
    static TableStatisticsMetadata request(Map<String, Type> columns, Set<ColumnStatisticMetadata> others) {
        ImmutableSet.Builder<ColumnStatisticMetadata> statistics =
                ImmutableSet.<ColumnStatisticMetadata>builder().addAll(others);
        columns.forEach((name, type) -> {
            statistics.add(new ColumnStatisticMetadata(name, ColumnStatisticType.NUMBER_OF_DISTINCT_VALUES_SUMMARY));
            if (type instanceof VarcharType || type instanceof VarbinaryType) {
                statistics.add(new ColumnStatisticMetadata(name, ColumnStatisticType.TOTAL_SIZE_IN_BYTES));
            }
        });
        return new TableStatisticsMetadata(statistics.build(), Set.of(TableStatisticType.ROW_COUNT), List.of());
    }

    static Measurement of(ComputedStatistics computed) {
        Map<String, ColumnSketch> columns = new HashMap<>();
        computed.getColumnStatistics().forEach((statistic, value) -> {
            String name = statistic.getColumnName().toLowerCase(ENGLISH);
            ColumnSketch sketch = columns.getOrDefault(name, ColumnSketch.empty());
            if (statistic.getStatisticType() == ColumnStatisticType.NUMBER_OF_DISTINCT_VALUES_SUMMARY) {
                columns.put(
                        name,
                        value.isNull(0)
                                ? sketch
                                : sketch.withValues(
                                        HyperLogLog.newInstance(HyperLogLogType.HYPER_LOG_LOG.getSlice(value, 0))));
            } else if (statistic.getStatisticType() == ColumnStatisticType.TOTAL_SIZE_IN_BYTES) {
                columns.put(name, sketch.withBytes(OptionalLong.of(value.isNull(0) ? 0 : BIGINT.getLong(value, 0))));
            }
        });
        return new Measurement(
                BIGINT.getLong(requireNonNull(computed.getTableStatistics().get(TableStatisticType.ROW_COUNT)), 0),
                columns);
    }

    /** Of the columns that both measured. */
    Measurement plus(Measurement other) {
        Map<String, ColumnSketch> both = new HashMap<>();
        Sets.intersection(columns.keySet(), other.columns.keySet())
                .forEach(name -> both.put(
                        name,
                        columns.get(name)
                                .withValues(other.columns.get(name).distinctValues())
                                .withBytes(other.columns.get(name).totalBytes())));
        return new Measurement(rows + other.rows, both);
    }
}
