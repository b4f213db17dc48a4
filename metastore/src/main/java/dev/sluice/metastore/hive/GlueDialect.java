package dev.sluice.metastore.hive;

import static io.trino.plugin.hive.HiveErrorCode.HIVE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;

import com.google.common.base.Utf8;
import com.google.inject.Inject;
import dev.sluice.metastore.TableDescription;
import io.airlift.log.Logger;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.Table;
import io.trino.metastore.TableAlreadyExistsException;
import io.trino.plugin.hive.metastore.glue.GlueConverter;
import io.trino.plugin.hive.metastore.glue.GlueHiveMetastore;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.AccessDeniedException;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.TableInput;

/** AWS Glue. It never moves files, and has no rename and no check that a schema is empty. */
public record GlueDialect(GlueClient glue) implements Dialect {
    private static final Logger LOG = Logger.get(GlueDialect.class);
    private static final int MAX_PARAMETER_BYTES = 512_000;
    private static final int MAX_DESCRIPTION_LENGTH = 2048;
    private static final int UPDATE_ATTEMPTS = 3;

    @Inject
    public GlueDialect {}

    @Override
    public boolean isDenial(Throwable cause) {
        return cause instanceof AccessDeniedException;
    }

    @Override
    public List<Table> listEntries(String schema) {
        List<Table> entries = new ArrayList<>();
        try {
            for (var entry : glue.getTablesPaginator(request -> request.databaseName(schema)).stream()
                    .flatMap(page -> page.tableList().stream())
                    .toList()) {
                try {
                    entries.add(GlueConverter.fromGlueTable(entry, schema));
                } catch (RuntimeException e) {
                    LOG.debug(e, "The entry of %s.%s cannot be read", schema, entry.name());
                }
            }
            return entries;
        } catch (EntityNotFoundException | AccessDeniedException _) {
            return List.of();
        } catch (SdkException e) {
            throw new TrinoException(HIVE_METASTORE_ERROR, e);
        }
    }

    /** Glue would drop the schema's entries with it, also those that a cached or refused listing did not show. */
    @Override
    public void dropSchema(HiveMetastore client, String name, boolean deleteData) {
        try {
            if (glue.getTablesPaginator(request -> request.databaseName(name)).stream()
                    .anyMatch(page -> !page.tableList().isEmpty())) {
                throw new TrinoException(SCHEMA_NOT_EMPTY, "Cannot drop non-empty schema '%s'".formatted(name));
            }
        } catch (EntityNotFoundException e) {
            throw new SchemaNotFoundException(name, e);
        } catch (SdkException e) {
            throw new TrinoException(HIVE_METASTORE_ERROR, e);
        }
        client.dropDatabase(name, deleteData);
    }

    /** The client copies the entry and drops the old one. If both stayed, dropping either would delete the other's files. */
    @Override
    public void renameRelation(HiveMetastore client, Table table, SchemaTableName to) {
        try {
            Dialect.super.renameRelation(client, table, to);
        } catch (TrinoException failure) {
            try {
                if (client.getTable(to.getSchemaName(), to.getTableName())
                        .filter(copy -> HiveEntries.isSame(copy, table))
                        .isPresent()) {
                    if (client.getTable(table.getDatabaseName(), table.getTableName())
                            .isEmpty()) {
                        return;
                    }
                    if (failure instanceof TableAlreadyExistsException) {
                        // The copy is a repeated request's, or that of the same rename elsewhere, which relies on it.
                        dropRelation(client, table.getSchemaTableName(), false);
                        return;
                    }
                    dropRelation(client, to, false);
                }
            } catch (TrinoException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
    }

    @Override
    public boolean canStore(TableDescription description) {
        return Utf8.encodedLength(description.schema()) <= MAX_PARAMETER_BYTES
                && description.comment().orElse("").length() <= MAX_DESCRIPTION_LENGTH;
    }

    /** The client would overwrite a concurrent change, and put a stand-in for the columns that a crawler stored. */
    @Override
    public void changeParameters(HiveMetastore client, Table table, UnaryOperator<Map<String, String>> change) {
        for (int attempt = 1; ; attempt++) {
            try {
                changeOnce(table, change);
                return;
            } catch (EntityNotFoundException _) {
                return;
            } catch (SdkException e) {
                if (!(e instanceof ConcurrentModificationException) || attempt == UPDATE_ATTEMPTS) {
                    throw new TrinoException(HIVE_METASTORE_ERROR, e);
                }
            }
        }
    }

    private void changeOnce(Table table, UnaryOperator<Map<String, String>> change) {
        var current = glue.getTable(
                        request -> request.databaseName(table.getDatabaseName()).name(table.getTableName()))
                .table();
        if (!HiveEntries.isSame(GlueConverter.fromGlueTable(current, table.getDatabaseName()), table)) {
            return;
        }
        // Glue has a place of its own for the comment.
        Map<String, String> stored = new HashMap<>(current.parameters());
        Optional.ofNullable(current.description()).ifPresent(text -> stored.put(Table.TABLE_COMMENT, text));
        Map<String, String> parameters = new HashMap<>(change.apply(stored));
        String comment = parameters.remove(Table.TABLE_COMMENT);
        TableInput changed = GlueHiveMetastore.asTableInputBuilder(current)
                .parameters(parameters)
                .description(comment)
                .build();
        glue.updateTable(request -> request.databaseName(table.getDatabaseName())
                .tableInput(changed)
                .versionId(current.versionId()));
    }
}
