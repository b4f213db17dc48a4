package dev.sluice.datafile.write;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import dev.sluice.log.definition.ClusteringDomain;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.parquet.ParquetSchemas;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the table says about new files.
 *
 * @param requiredStatistics physical paths that always get statistics: the clustering columns
 * @param materializePartitionColumns whether files hold the partition columns too
 */
public record WriteTarget(
        TableSchema schema,
        Map<String, String> configuration,
        Set<List<String>> requiredStatistics,
        boolean materializePartitionColumns,
        boolean shredsVariants) {
    public static WriteTarget of(TableHeader header, Set<List<String>> requiredStatistics) {
        Map<String, String> configuration = header.metadata().configuration();
        return new WriteTarget(
                header.schema(),
                configuration,
                Sets.union(ClusteringDomain.columns(header), requiredStatistics).immutableCopy(),
                header.supports(TableFeature.MATERIALIZE_PARTITION_COLUMNS),
                header.supports(TableFeature.VARIANT_SHREDDING)
                        && new TableConfiguration(configuration).isEnabled(TableConfiguration.VARIANT_SHREDDING));
    }

    /** The columns that a new file holds, in its order. */
    public List<DeltaField> storedColumns() {
        return Stream.concat(
                        schema.dataColumns().stream(),
                        materializePartitionColumns ? schema.partitionColumns().stream() : Stream.<DeltaField>empty())
                .filter(column -> ParquetSchemas.isStored(column.type()))
                .toList();
    }

    /** A numeric table property. Another engine's malformed value must not stop a write. */
    int property(String key, int defaultValue) {
        return new TableConfiguration(configuration)
                .number(key)
                .filter(value -> value >= 0)
                .map(Ints::saturatedCast)
                .orElse(defaultValue);
    }

    /** A table property in lower case, empty when it is not set. */
    String text(String key) {
        return new TableConfiguration(configuration).get(key).orElse("").toLowerCase(ENGLISH);
    }
}
