package dev.sluice.plugin.procedure.optimize;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.sluice.datafile.sort.FileLayout;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.datafile.sort.OrderColumns;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.schema.FieldPath;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.plugin.ddl.TableSetting;
import dev.sluice.plugin.execute.Parameter;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The table property for the order of rows in written files. */
final class SortedBy implements TableSetting {
    private static final String NAME = "sorted_by";

    @Override
    public PropertyMetadata<?> property() {
        return Parameter.texts(NAME, "The order of rows in written files, such as ARRAY['a', 'b DESC']")
                .property();
    }

    @Override
    public Set<String> keys() {
        return Set.of(FileLayout.SORTED_BY);
    }

    @Override
    public void apply(Draft draft, Optional<Object> value) {
        List<OrderColumn> keys = new OrderColumns(draft.tableSchema(), NAME, INVALID_TABLE_PROPERTY)
                .withDirections((List<?>) value.orElse(List.of()));
        if (keys.isEmpty()) {
            draft.unset(FileLayout.SORTED_BY);
        } else {
            draft.set(FileLayout.SORTED_BY, FileLayout.format(keys));
        }
    }

    @Override
    public Optional<Object> describe(TableHeader header) {
        List<OrderColumn> keys = FileLayout.of(
                        header.schema(), header.metadata().configuration())
                .sortedBy();
        return keys.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        keys.stream().map(key -> key.term(header.schema())).toList());
    }

    @Override
    public void beforeDrop(Draft draft, FieldPath field) {
        TableSchema schema = draft.tableSchema();
        FieldPath physical = new FieldPath(field.physicalNames(schema.struct(), schema.mappingMode()));
        if (FileLayout.of(schema, draft.configuration().properties()).sortedBy().stream()
                .anyMatch(key -> physical.covers(key.physicalPath()))) {
            throw new TrinoException(
                    NOT_SUPPORTED, "Cannot drop %s: the table is sorted by it. Change %s first".formatted(field, NAME));
        }
    }
}
