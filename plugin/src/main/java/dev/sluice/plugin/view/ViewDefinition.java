package dev.sluice.plugin.view;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.StandardErrorCode.INVALID_VIEW;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.handle.SluiceColumn;
import io.airlift.json.JsonCodec;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.CatalogSchemaName;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition.WhenStaleBehavior;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.TypeId;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A materialized view as its metastore entry has it.
 *
 * @param id changes whenever the view is replaced
 * @param catalog of names that give none. Empty for the view's own, which another cluster may call otherwise
 * @param state further columns of the storage, with which a change can be merged into its rows
 * @param sourceTypes a digest of the source columns' types at the creation, if the query has a {@link ViewShape}
 */
public record ViewDefinition(
        int version,
        String id,
        String sql,
        Optional<String> catalog,
        Optional<String> schema,
        List<CatalogSchemaName> path,
        String owner,
        List<Column> columns,
        List<Column> state,
        List<String> partitionColumns,
        Optional<String> sourceTypes,
        Optional<String> comment,
        Optional<Long> graceMillis,
        boolean failsWhenStale) {
    public static final int VERSION = 1;

    private static final JsonCodec<ViewDefinition> CODEC = JsonCodec.jsonCodec(ViewDefinition.class);

    /** The types are Trino's ids of them. */
    public record Column(String name, String type, String storedType, Optional<String> comment) {}

    /** Empty for a plain table. */
    public static Optional<ViewDefinition> of(TableEntry entry) {
        return entry.view().map(text -> parse(entry.name(), text));
    }

    /** For a view that must at least be found, to be dropped or replaced. Trino cannot query what this gives instead. */
    public static ConnectorMaterializedViewDefinition toTrinoOrStandIn(TableEntry entry, String catalog) {
        try {
            return of(entry).orElseThrow().toTrino(new CatalogSchemaTableName(catalog, entry.name()));
        } catch (TrinoException _) {
            return new ConnectorMaterializedViewDefinition(
                    "SELECT NULL unreadable",
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty(),
                    List.of(new ConnectorMaterializedViewDefinition.Column(
                            "unreadable", VARCHAR.getTypeId(), Optional.empty())),
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty(),
                    Optional.of("unknown"),
                    List.of());
        }
    }

    private static ViewDefinition parse(SchemaTableName name, String text) {
        try {
            int version = LogJson.MAPPER.readTree(text).path("version").asInt();
            if (version > VERSION) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "The materialized view %s is stored in format %s, which needs a later Sluice"
                                .formatted(name, version));
            }
            checkArgument(version == VERSION, "It has no version");
            return CODEC.fromJson(text);
        } catch (IOException | IllegalArgumentException e) {
            throw new TrinoException(
                    INVALID_VIEW,
                    "The metastore's definition of the materialized view %s is damaged. Replace the view or drop it"
                            .formatted(name),
                    e);
        }
    }

    public String toJson() {
        return CODEC.toJson(this);
    }

    public List<Column> storageColumns() {
        return ImmutableList.copyOf(Iterables.concat(columns, state));
    }

    public Optional<Duration> gracePeriod() {
        return graceMillis.map(Duration::ofMillis);
    }

    /** Whether a table has the columns that the storage was created with. */
    public boolean fits(TableSchema storage, TypeMapping types) {
        return Lists.transform(
                        SluiceColumn.visible(storage, types),
                        column ->
                                List.of(column.name(), column.type().getTypeId().getId()))
                .equals(Lists.transform(
                        storageColumns(), column -> List.of(column.name().toLowerCase(ENGLISH), column.storedType())));
    }

    public ViewDefinition withColumnComment(String name, Optional<String> text) {
        List<Column> commented = columns.stream()
                .map(column -> column.name().equalsIgnoreCase(name)
                        ? new Column(column.name(), column.type(), column.storedType(), text)
                        : column)
                .toList();
        return new ViewDefinition(
                version,
                id,
                sql,
                catalog,
                schema,
                path,
                owner,
                commented,
                state,
                partitionColumns,
                sourceTypes,
                comment,
                graceMillis,
                failsWhenStale);
    }

    public ConnectorMaterializedViewDefinition toTrino(CatalogSchemaTableName storage) {
        return toTrino(storage, sql, gracePeriod(), failsWhenStale);
    }

    /** With another query, and as a view that is computed whenever it is not fresh. */
    public ConnectorMaterializedViewDefinition toTrinoWithoutGrace(CatalogSchemaTableName storage, String query) {
        return toTrino(storage, query, Optional.empty(), false);
    }

    private ConnectorMaterializedViewDefinition toTrino(
            CatalogSchemaTableName storage, String query, Optional<Duration> grace, boolean fails) {
        return new ConnectorMaterializedViewDefinition(
                query,
                Optional.of(storage),
                catalog.or(() -> Optional.of(storage.getCatalogName())),
                schema,
                columns.stream()
                        .map(column -> new ConnectorMaterializedViewDefinition.Column(
                                column.name(), TypeId.of(column.type()), column.comment()))
                        .toList(),
                grace,
                Optional.of(fails ? WhenStaleBehavior.FAIL : WhenStaleBehavior.INLINE),
                comment,
                Optional.of(owner),
                path);
    }

    public ConnectorViewDefinition asPlainView(CatalogName own) {
        return asPlainView(own, sql, columns);
    }

    /** A query that runs as this view's owner, and in its schema. */
    public ConnectorViewDefinition asPlainView(CatalogName own, String query, List<Column> result) {
        return new ConnectorViewDefinition(
                query,
                catalog.or(() -> Optional.of(own.toString())),
                schema,
                result.stream()
                        .map(column -> new ConnectorViewDefinition.ViewColumn(
                                column.name(), TypeId.of(column.type()), column.comment()))
                        .toList(),
                comment,
                Optional.of(owner),
                false,
                path);
    }
}
