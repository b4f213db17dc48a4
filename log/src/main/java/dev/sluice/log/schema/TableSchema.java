package dev.sluice.log.schema;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_SCHEMA;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.trino.spi.TrinoException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table's columns, with what decides how they are stored.
 *
 * @param zone of stored expressions, and of partition values that name none
 */
public record TableSchema(
        DeltaStruct struct, ColumnMappingMode mappingMode, List<String> partitionColumnNames, ZoneId zone) {
    private static final ImmutableSet<String> CONTAINER_LEAVES =
            ImmutableSet.of("key", "keys", "value", "values", "item", "element");

    public TableSchema {
        partitionColumnNames = ImmutableList.copyOf(partitionColumnNames);
    }

    public TableSchema(DeltaStruct struct, ColumnMappingMode mappingMode, List<String> partitionColumnNames) {
        this(struct, mappingMode, partitionColumnNames, ZoneOffset.UTC);
    }

    /** The partition columns, in the order of partitioning. */
    public List<DeltaField> partitionColumns() {
        return partitionColumnNames.stream()
                .map(name -> struct.field(name)
                        .orElseThrow(() -> new TrinoException(
                                SLUICE_INVALID_SCHEMA, "The partition column %s is not in the schema".formatted(name))))
                .toList();
    }

    /** The columns that data files hold. */
    public List<DeltaField> dataColumns() {
        return struct.fields().stream()
                .filter(column -> !isPartitionColumn(column))
                .toList();
    }

    public List<ColumnRef> partitionRefs() {
        return partitionColumns().stream().map(this::ref).toList();
    }

    public List<ColumnRef> dataRefs() {
        return dataColumns().stream().map(this::ref).toList();
    }

    public boolean isPartitionColumn(DeltaField column) {
        return partitionColumnNames.stream().anyMatch(column.name()::equalsIgnoreCase);
    }

    public ColumnRef ref(DeltaField column) {
        ColumnRef ref = ColumnRef.of(column, mappingMode);
        // delta-rs files the null counts of every map's and list's leaves under these names, over those of such
        // columns.
        boolean shadowed =
                CONTAINER_LEAVES.contains(column.physicalName(mappingMode).toLowerCase(ENGLISH))
                        && struct.anyMatch(type -> type instanceof DeltaMap || type instanceof DeltaArray);
        return new ColumnRef(
                ref.path(),
                ref.type(),
                ref.widenedFromFloat(),
                shadowed,
                column.type() == DeltaPrimitive.TIMESTAMP && isPartitionColumn(column) ? zone : ZoneOffset.UTC,
                Optional.empty());
    }

    /** The data columns and fields that can have statistics, in schema order: all but the structs themselves. */
    public List<ColumnRef> leafColumns() {
        return dataColumns().stream().map(this::ref).flatMap(this::leaves).toList();
    }

    private Stream<ColumnRef> leaves(ColumnRef column) {
        if (column.type() instanceof DeltaStruct nested) {
            return IntStream.range(0, nested.fields().size())
                    .mapToObj(index -> column.field(index, mappingMode))
                    .flatMap(this::leaves);
        }
        return Stream.of(column);
    }
}
