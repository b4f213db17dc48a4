package dev.sluice.plugin.procedure.optimize;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import com.google.common.collect.Lists;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.datafile.sort.OrderColumns;
import dev.sluice.log.definition.ClusteringDomain;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.IndexedColumns;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.optimizeprocedure.clustering.LiquidClustering;
import dev.sluice.plugin.ddl.TableSetting;
import dev.sluice.plugin.execute.Parameter;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The table property for liquid clustering. Changing it rewrites nothing. */
final class ClusteredBy implements TableSetting {
    static final String NAME = "clustered_by";

    @Override
    public PropertyMetadata<?> property() {
        return Parameter.texts(NAME, "Columns by which optimize clusters the rows that are not yet clustered")
                .property();
    }

    @Override
    public Set<String> keys() {
        return Set.of();
    }

    @Override
    public void apply(Draft draft, Optional<Object> value) {
        TableSchema schema = draft.tableSchema();
        OrderColumns given = new OrderColumns(schema, NAME, INVALID_TABLE_PROPERTY);
        List<?> names = (List<?>) value.orElse(List.of());
        if (!names.isEmpty() && !draft.partitionColumns().isEmpty()) {
            throw given.invalid("cannot be set for a partitioned table");
        }
        List<OrderColumn> keys = given.dimensions(names, LiquidClustering.MAX_KEYS);
        for (OrderColumn key : keys) {
            DeltaType type = key.find(schema).orElseThrow().type();
            // The keys must have bounds in the log, and Spark keeps none for booleans.
            if (!IndexedColumns.hasBounds(type) || type == DeltaPrimitive.BOOLEAN) {
                throw given.invalid("names %s, but only numbers, dates, timestamps and varchar can cluster a table"
                        .formatted(key.name(schema)));
            }
        }
        List<List<String>> before =
                List.copyOf(draft.before().map(ClusteringDomain::columns).orElse(Set.of()));
        if (!before.equals(Lists.transform(keys, OrderColumn::physicalPath))) {
            draft.setDomain(LiquidClustering.domain(keys));
        }
        if (!keys.isEmpty()) {
            draft.request(TableFeature.CLUSTERING);
        }
    }

    @Override
    public Optional<Object> describe(TableHeader header) {
        return LiquidClustering.of(header)
                .map(clustering -> clustering.keys().stream()
                        .map(key -> key.name(header.schema()))
                        .toList());
    }
}
