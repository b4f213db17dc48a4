package dev.sluice.plugin.procedure.index;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import com.google.common.collect.Lists;
import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.datafile.index.IndexKind;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.FieldPath;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.text.Nearest;
import dev.sluice.plugin.ddl.TableSetting;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.TypedNames;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** {@code bloom_filter_columns} or {@code indexed_columns}. */
record IndexColumnsSetting(IndexKind kind, String name, String description) implements TableSetting {
    @Override
    public PropertyMetadata<?> property() {
        return Parameter.texts(name, description).property();
    }

    @Override
    public Set<String> keys() {
        return Set.of(kind.property());
    }

    @Override
    public void apply(Draft draft, Optional<Object> value) {
        TableSchema schema = draft.tableSchema();
        Set<List<String>> physicalPaths = new LinkedHashSet<>();
        for (Object column : (List<?>) value.orElse(List.of())) {
            if (column == null) {
                throw refuse("cannot hold NULL");
            }
            if (!physicalPaths.add(indexable(schema, (String) column).physicalPath())) {
                throw refuse("names %s twice".formatted(column));
            }
        }
        store(draft, List.copyOf(physicalPaths));
    }

    @Override
    public Optional<Object> describe(TableHeader header) {
        List<String> columns = IndexDefinitions.of(header).stream()
                .filter(index -> index.kind() == kind)
                .map(index -> index.name(header.schema()))
                .toList();
        return columns.isEmpty() ? Optional.empty() : Optional.of(columns);
    }

    @Override
    public void beforeDrop(Draft draft, FieldPath field) {
        FieldPath dropped = new FieldPath(
                field.physicalNames(draft.schema(), draft.configuration().columnMappingMode()));
        List<List<String>> listed = new ArrayList<>(
                IndexDefinitions.physicalPaths(kind, draft.configuration().properties()));
        if (listed.removeIf(dropped::covers)) {
            store(draft, listed);
        }
    }

    private OrderColumn indexable(TableSchema schema, String typed) {
        String whole = TypedNames.read(
                typed, candidate -> schema.struct().field(candidate).isPresent());
        OrderColumn column = OrderColumn.named(schema.struct().field(whole).isPresent() ? whole : typed, schema)
                .orElseThrow(() ->
                        refuse("names %s, which is not a column of the table, or a field reached through rows%s"
                                .formatted(
                                        typed,
                                        Nearest.offer(
                                                whole,
                                                Lists.transform(schema.leafColumns(), ColumnRef::displayName)))));
        if (column.isPartitionColumn(schema)) {
            throw refuse("names the partition column %s, which prunes files without an index"
                    .formatted(column.name(schema)));
        }
        if (!IndexDefinitions.supports(column.find(schema).orElseThrow().type())) {
            throw refuse(
                    "names %s, whose type cannot be indexed. Numbers, text, varbinary, dates and timestamps can, also as fields of a row"
                            .formatted(column.name(schema)));
        }
        return column;
    }

    private void store(Draft draft, List<List<String>> physicalPaths) {
        if (physicalPaths.isEmpty()) {
            draft.unset(kind.property());
        } else {
            draft.set(kind.property(), IndexDefinitions.propertyValue(physicalPaths));
        }
    }

    private TrinoException refuse(String reason) {
        return new TrinoException(INVALID_TABLE_PROPERTY, name + " " + reason);
    }
}
