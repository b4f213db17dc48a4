package dev.sluice.optimizeprocedure.compaction;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.TableSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A partition as the log spells it. Two spellings of one value are two partitions, since readers may not agree that
 * they are the same.
 *
 * @param values by physical name, without those that are NULL
 */
public record Partition(Map<String, String> values) {
    public static Partition of(TableSchema schema, Map<String, String> logged) {
        ImmutableMap.Builder<String, String> values = ImmutableMap.builder();
        for (String name : names(schema)) {
            String text = PartitionValues.text(logged, name);
            if (!Strings.isNullOrEmpty(text)) {
                values.put(name, text);
            }
        }
        return new Partition(values.buildOrThrow());
    }

    Map<String, String> withNulls(TableSchema schema) {
        Map<String, String> all = new LinkedHashMap<>();
        names(schema).forEach(name -> all.put(name, values.get(name)));
        return all;
    }

    private static List<String> names(TableSchema schema) {
        return schema.partitionColumns().stream()
                .map(column -> column.physicalName(schema.mappingMode()))
                .toList();
    }
}
