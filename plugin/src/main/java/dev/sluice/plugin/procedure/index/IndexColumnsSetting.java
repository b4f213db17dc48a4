package dev.sluice.plugin.procedure.index;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.datafile.index.IndexKind;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.FieldPath;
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
        Set<String> physicalNames = new LinkedHashSet<>();
        for (Object column : (List<?>) value.orElse(List.of())) {
            if (column == null) {
                throw refuse("cannot hold NULL");
            }
            if (!physicalNames.add(physicalName(draft, indexable(draft, (String) column)))) {
                throw refuse("names %s twice".formatted(column));
            }
        }
        store(draft, List.copyOf(physicalNames));
    }

    @Override
    public Optional<Object> describe(TableHeader header) {
        List<String> columns = IndexDefinitions.of(header).stream()
                .filter(index -> index.kind() == kind)
                .map(index -> index.column().displayName().toLowerCase(ENGLISH))
                .toList();
        return columns.isEmpty() ? Optional.empty() : Optional.of(columns);
    }

    @Override
    public void beforeDrop(Draft draft, FieldPath field) {
        if (field.isColumn()) {
            List<String> listed = new ArrayList<>(
                    IndexDefinitions.physicalNames(kind, draft.configuration().properties()));
            if (listed.removeIf(physicalName(draft, field.field(draft.schema()))::equalsIgnoreCase)) {
                store(draft, listed);
            }
        }
    }

    private DeltaField indexable(Draft draft, String typed) {
        DeltaStruct schema = draft.schema();
        String column =
                TypedNames.read(typed, candidate -> schema.field(candidate).isPresent());
        DeltaField field = schema.field(column)
                .orElseThrow(() -> refuse("names %s, which is not a column of the table%s"
                        .formatted(typed, Nearest.offer(column, Lists.transform(schema.fields(), DeltaField::name)))));
        if (draft.partitionColumns().stream().anyMatch(column::equalsIgnoreCase)) {
            throw refuse("names the partition column %s, which prunes files without an index".formatted(column));
        }
        if (!IndexDefinitions.supports(field.type())) {
            throw refuse("names %s, whose type cannot be indexed. Numbers, text, varbinary, dates and timestamps can"
                    .formatted(column));
        }
        return field;
    }

    private void store(Draft draft, List<String> physicalNames) {
        if (physicalNames.isEmpty()) {
            draft.unset(kind.property());
        } else {
            draft.set(kind.property(), IndexDefinitions.propertyValue(physicalNames));
        }
    }

    private static String physicalName(Draft draft, DeltaField column) {
        return column.physicalName(draft.configuration().columnMappingMode());
    }

    private TrinoException refuse(String reason) {
        return new TrinoException(INVALID_TABLE_PROPERTY, name + " " + reason);
    }
}
