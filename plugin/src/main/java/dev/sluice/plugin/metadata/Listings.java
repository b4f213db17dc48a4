package dev.sluice.plugin.metadata;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.metastore.ForeignTable;
import dev.sluice.metastore.Relation;
import dev.sluice.metastore.TableDescription;
import dev.sluice.metastore.TableEntry;
import dev.sluice.metastore.ViewEntry;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.metastore.Redirects;
import dev.sluice.plugin.metastore.Relations;
import dev.sluice.plugin.metastore.SharedMetastoreConfig;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.view.ViewDefinition;
import io.airlift.log.Logger;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RelationCommentMetadata;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Lists of tables, columns and comments. They load no file lists, and a broken table is left out rather than fail them. */
public record Listings(
        TableDescriptions descriptions,
        Relations relations,
        Parallel parallel,
        CatalogConfig config,
        SharedMetastoreConfig sharing,
        CatalogName catalog) {
    private static final Logger LOG = Logger.get(Listings.class);

    public Listings {
        parallel = parallel.withParallelism(config.getMetadataParallelism());
    }

    Map<SchemaTableName, RelationType> relations(SluiceTransaction transaction, Optional<String> schema) {
        Map<SchemaTableName, RelationType> all = relations.list(transaction.metastore(), schema);
        if (!sharing.isHideOtherTables()) {
            return all;
        }
        return relations.read(transaction.metastore(), all.keySet()).stream()
                .filter(relation -> !(relation instanceof ForeignTable))
                .collect(toImmutableMap(Relation::name, relation -> all.get(relation.name())));
    }

    List<TableEntry> materializedViews(SluiceTransaction transaction, Optional<String> schema) {
        Set<SchemaTableName> names =
                relations.list(transaction.metastore(), schema).keySet();
        return Streams.stream(Iterables.filter(relations.read(transaction.metastore(), names), TableEntry.class))
                .filter(table -> table.view().isPresent())
                .toList();
    }

    List<RelationColumnsMetadata> columns(
            ConnectorSession session,
            SluiceTransaction transaction,
            Optional<String> schema,
            UnaryOperator<Set<SchemaTableName>> filter) {
        return describe(
                session,
                transaction,
                schema,
                filter,
                table -> RelationColumnsMetadata.forTable(
                        table.name(),
                        transaction
                                .metastore()
                                .currentDescription(table)
                                .map(descriptions::columns)
                                .orElseGet(() -> descriptions.columns(transaction.header(session, table)))),
                (name, view) -> RelationColumnsMetadata.forView(name, view.getColumns()),
                RelationColumnsMetadata::forRedirectedTable,
                _ -> Optional.empty());
    }

    List<RelationCommentMetadata> comments(
            ConnectorSession session,
            SluiceTransaction transaction,
            Optional<String> schema,
            UnaryOperator<Set<SchemaTableName>> filter) {
        // Clients list tables through their comments too, so a broken table stays in this list.
        return describe(
                session,
                transaction,
                schema,
                filter,
                table -> RelationCommentMetadata.forRelation(
                        table.name(),
                        transaction
                                .metastore()
                                .currentDescription(table)
                                .map(TableDescription::comment)
                                .orElseGet(() -> transaction
                                        .header(session, table)
                                        .metadata()
                                        .description())),
                (name, view) -> RelationCommentMetadata.forRelation(name, view.getComment()),
                RelationCommentMetadata::forRedirectedTable,
                name -> Optional.of(RelationCommentMetadata.forRelation(name, Optional.empty())));
    }

    private <T> List<T> describe(
            ConnectorSession session,
            SluiceTransaction transaction,
            Optional<String> schema,
            UnaryOperator<Set<SchemaTableName>> filter,
            Function<TableEntry, T> ofTable,
            BiFunction<SchemaTableName, ConnectorViewDefinition, T> ofView,
            Function<SchemaTableName, T> ofRedirected,
            Function<SchemaTableName, Optional<T>> ofBroken) {
        Set<SchemaTableName> names =
                filter.apply(relations.list(transaction.metastore(), schema).keySet());
        List<Optional<T>> described = parallel.map(relations.read(transaction.metastore(), names), relation -> {
            SchemaTableName name = relation.name();
            try {
                return switch (relation) {
                    case TableEntry table
                    when table.view().isPresent() ->
                        ViewDefinition.of(table).map(view -> ofView.apply(name, view.asPlainView(catalog)));
                    case TableEntry table -> Optional.of(ofTable.apply(table));
                    case ViewEntry _ -> transaction.metastore().getView(name).map(view -> ofView.apply(name, view));
                    case ForeignTable _ ->
                        Optional.of(name)
                                .filter(_ -> !sharing.isHideOtherTables() && Redirects.applies(session, relation))
                                .map(ofRedirected);
                };
            } catch (RuntimeException e) {
                LOG.warn("The table %s is not described in a listing: %s", name, e.getMessage());
                return ofBroken.apply(name);
            }
        });
        return described.stream().flatMap(Optional::stream).toList();
    }
}
