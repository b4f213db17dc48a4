package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.INVALID_SCHEMA_PROPERTY;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.metastore.ForeignTable;
import dev.sluice.metastore.Relation;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.metastore.TableEntry;
import dev.sluice.metastore.ViewEntry;
import dev.sluice.optimizeprocedure.folder.FolderContents;
import dev.sluice.plugin.config.CatalogConfig;
import dev.sluice.plugin.security.LocationChecks;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.airlift.log.Logger;
import io.trino.metastore.TableInfo;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.security.TrinoPrincipal;
import io.trino.spi.session.PropertyMetadata;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

public record Schemas(TableRemoval removal, CatalogConfig config) {
    private static final Logger LOG = Logger.get(Schemas.class);
    private static final String LOCATION = "location";

    public static final List<PropertyMetadata<?>> PROPERTIES = List.of(
            PropertyMetadata.stringProperty(LOCATION, "The folder under which managed tables are made", null, false));

    public static SchemaEntry get(SluiceTransaction transaction, String name) {
        return transaction.metastore().getSchema(name).orElseThrow(() -> new SchemaNotFoundException(name));
    }

    public static Map<String, Object> properties(SluiceTransaction transaction, String name) {
        return get(transaction, name)
                .location()
                .map(location -> Map.<String, Object>of(LOCATION, location))
                .orElse(Map.of());
    }

    public void create(
            ConnectorSession session,
            SluiceTransaction transaction,
            String name,
            Map<String, Object> properties,
            TrinoPrincipal owner) {
        Optional<String> location = Optional.ofNullable((String) properties.get(LOCATION))
                .map(text -> {
                    DeltaTable folder = TableLocations.openTyped(session, transaction, text, INVALID_SCHEMA_PROPERTY);
                    LocationChecks.checkNewSchema(folder);
                    return folder.root().toString();
                });
        transaction.metastore().createSchema(new SchemaEntry(name, location), owner.getName(), session.getQueryId());
    }

    public void drop(ConnectorSession session, SluiceTransaction transaction, String name, boolean cascade) {
        SchemaEntry schema = get(transaction, name);
        if (cascade) {
            List<Relation> relations = transaction.metastore().listRelations(name).stream()
                    .map(TableInfo::tableName)
                    .map(transaction.metastore()::getRelation)
                    .flatMap(Optional::stream)
                    .toList();
            relations.stream()
                    .filter(ForeignTable.class::isInstance)
                    .findFirst()
                    .ifPresent(foreign -> {
                        throw new TrinoException(
                                StandardErrorCode.UNSUPPORTED_TABLE_TYPE,
                                "Cannot drop the schema %s: %s is not a Delta Lake table"
                                        .formatted(name, foreign.name()));
                    });
            removal.dropAll(
                    session, transaction, schema, ImmutableList.copyOf(Iterables.filter(relations, TableEntry.class)));
            Iterables.filter(relations, ViewEntry.class)
                    .forEach(view -> transaction.metastore().dropView(view.name()));
        } else if (transaction.metastore().listRelations(name).isEmpty()) {
            // Without their schema, nothing would ever find its dropped tables again.
            removal.dropAll(session, transaction, schema, List.of());
        }
        transaction
                .metastore()
                .dropSchema(
                        name,
                        schema.location()
                                .map(location -> isEmpty(session, transaction, location))
                                .orElse(false));
    }

    /** External tables, or anything else, may lie in a schema's folder. */
    private boolean isEmpty(ConnectorSession session, SluiceTransaction transaction, String location) {
        try {
            return !FolderContents.of(transaction.openFolder(session, location).storage(), Set.of())
                    .hasFiles();
        } catch (RuntimeException e) {
            LOG.warn(e, "Cannot check whether %s is empty", location);
            return config.isDeleteSchemaLocationsFallback();
        }
    }
}
