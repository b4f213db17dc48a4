package dev.sluice.plugin.metadata;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import dev.sluice.log.expression.Defaults;
import dev.sluice.log.expression.FieldRules;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.SchemaJson;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.metastore.TableDescription;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.ddl.ComputedColumns;
import dev.sluice.plugin.ddl.TableProperties;
import dev.sluice.plugin.handle.ExactRow;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.view.ViewDefinition;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorTableMetadata;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A table's header as Trino's metadata. */
record TableDescriptions(TypeMapping types, TableProperties properties, CatalogConfig config) {

    ConnectorTableMetadata table(TableEntry entry, TableHeader header) {
        Set<String> state = ViewDefinition.of(entry).stream()
                .flatMap(view -> view.state().stream().map(ViewDefinition.Column::name))
                .collect(toImmutableSet());
        return new ConnectorTableMetadata(
                entry.name(),
                columns(header).stream()
                        .map(column -> state.contains(column.getName())
                                ? ColumnMetadata.builderFrom(column)
                                        .setHidden(true)
                                        .build()
                                : column)
                        .toList(),
                properties.describe(header, entry.location()),
                header.metadata().description());
    }

    List<ColumnMetadata> columns(TableHeader header) {
        return Stream.concat(
                        header.schema().struct().fields().stream().map(field -> describe(field, header)),
                        hidden(header).map(TableDescriptions::describeHidden))
                .toList();
    }

    /** Without the hidden ones, which no listing shows. */
    List<ColumnMetadata> columns(TableDescription table) {
        return SchemaJson.parseSchema(table.schema()).fields().stream()
                .map(field -> describe(field, config.getExpressionTimeZone()).build())
                .toList();
    }

    Map<String, ColumnHandle> handles(TableHeader header) {
        return Stream.concat(SluiceColumn.visible(header.schema(), types).stream(), hidden(header))
                .collect(toImmutableMap(SluiceColumn::name, column -> column));
    }

    ColumnMetadata column(TableHeader header, SluiceColumn column) {
        if (column.isHidden()) {
            return describeHidden(column);
        }
        Optional<DeltaField> field = column.ref().path().size() == 1
                ? header.schema().struct().field(column.ref().displayName())
                : Optional.empty();
        return field.map(found -> describe(found, header))
                .orElseGet(() -> new ColumnMetadata(column.name(), column.type()));
    }

    /** A real column wins over a hidden one of its name. */
    private Stream<SluiceColumn> hidden(TableHeader header) {
        return Stream.concat(SluiceColumn.HIDDEN.stream(), Stream.of(ExactRow.column(header.schema(), types)))
                .filter(column -> header.schema().struct().field(column.name()).isEmpty());
    }

    private ColumnMetadata describe(DeltaField field, TableHeader header) {
        return describe(field, header.schema().zone())
                .setProperties(ComputedColumns.describe(field, header))
                .build();
    }

    private ColumnMetadata.Builder describe(DeltaField field, ZoneId zone) {
        return ColumnMetadata.builder()
                .setName(field.name())
                .setType(types.toTrino(field.type()))
                // Trino must let NULL through to a column that the writer fills in.
                .setNullable(field.nullable() || FieldRules.isComputed(field))
                .setDefaultValue(Defaults.toTrino(field, zone))
                .setComment(field.comment());
    }

    private static ColumnMetadata describeHidden(SluiceColumn column) {
        return ColumnMetadata.builder()
                .setName(column.name())
                .setType(column.type())
                .setHidden(true)
                .build();
    }
}
