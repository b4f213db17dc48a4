package dev.sluice.log.checkpoint.write;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.parquet.ParquetSchemas;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.IndexedColumns;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The fields of a checkpoint's {@code add} that depend on the table: statistics and typed partition values. */
final class AddRows {
    private static final String AS_JSON = "delta.checkpoint.writeStatsAsJson";
    private static final String AS_STRUCT = "delta.checkpoint.writeStatsAsStruct";
    private static final String STATS = "stats";
    private static final String STATS_PARSED = "stats_parsed";
    private static final String PARTITION_VALUES_PARSED = "partitionValues_parsed";
    /** Each leaf costs three Parquet columns, used or not. */
    private static final int MAX_UNINDEXED_LEAVES = 1000;

    private final boolean asJson;
    private final boolean asStruct;
    private final StructStatistics statistics;
    private final List<ColumnRef> partitionColumns;

    AddRows(TableSchema schema, Map<String, String> configuration, boolean structStatisticsByDefault) {
        TableConfiguration properties = new TableConfiguration(configuration);
        this.asJson = properties.flag(AS_JSON).orElse(true);
        this.asStruct = properties.flag(AS_STRUCT).orElse(structStatisticsByDefault);
        // Without the JSON, the struct is the only home for statistics past the indexed columns, such as clustering
        // columns'.
        Set<List<String>> unindexed = schema.leafColumns().stream()
                .limit(asJson ? 0 : MAX_UNINDEXED_LEAVES)
                .map(ColumnRef::physicalPath)
                .collect(toImmutableSet());
        this.statistics = new StructStatistics(
                asStruct ? IndexedColumns.select(schema, configuration, unindexed) : List.of(),
                properties.isEnabled(TableConfiguration.VARIANT_SHREDDING));
        this.partitionColumns = schema.partitionColumns().stream()
                .filter(column -> asStruct && ParquetSchemas.isStored(column.type()))
                .map(schema::ref)
                .toList();
    }

    List<DeltaField> fields() {
        List<DeltaField> fields = new ArrayList<>();
        if (asJson || !asStruct) {
            fields.add(new DeltaField(STATS, DeltaPrimitive.STRING));
        }
        if (!partitionColumns.isEmpty()) {
            fields.add(new DeltaField(
                    PARTITION_VALUES_PARSED,
                    new DeltaStruct(partitionColumns.stream()
                            .map(column -> new DeltaField(physicalName(column), column.type()))
                            .toList())));
        }
        if (asStruct) {
            fields.add(new DeltaField(STATS_PARSED, statistics.type()));
        }
        return fields;
    }

    /** Sets those fields in the file's JSON. */
    void complete(AddFile file, ObjectNode add) {
        if (!partitionColumns.isEmpty()) {
            // A value that cannot be parsed fails the checkpoint: as a null, it would put the rows in the wrong
            // partition.
            ObjectNode values = add.putObject(PARTITION_VALUES_PARSED);
            for (ColumnRef column : partitionColumns) {
                values.putPOJO(physicalName(column), PartitionValues.of(column, file.partitionValues(), file.path()));
            }
        }
        if (asStruct) {
            add.set(
                    STATS_PARSED,
                    file.stats()
                            .map(statistics::parse)
                            .filter(parsed -> !parsed.isEmpty())
                            .orElse(null));
        } else if (!asJson) {
            // A file with a deletion vector must keep its row count even so.
            add.put(
                    STATS,
                    file.stats()
                            .filter(_ -> file.deletionVector().isPresent())
                            .map(json -> statistics
                                    .parse(json)
                                    .retain(StructStatistics.ROW_COUNT)
                                    .toString())
                            .orElse(null));
        }
    }

    private static String physicalName(ColumnRef column) {
        return column.path().getFirst().physicalName();
    }
}
