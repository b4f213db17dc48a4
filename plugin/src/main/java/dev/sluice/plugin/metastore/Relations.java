package dev.sluice.plugin.metastore;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;
import static io.trino.plugin.hive.HiveErrorCode.HIVE_METASTORE_ERROR;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.metastore.Metastore;
import dev.sluice.metastore.Relation;
import dev.sluice.plugin.config.CatalogConfig;
import io.airlift.log.Logger;
import io.trino.metastore.TableInfo;
import io.trino.spi.ErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads many entries of the metastore at once. */
public final class Relations {
    private static final Logger LOG = Logger.get(Relations.class);
    /** From here on, reading a schema's entries by the page is likely to take fewer requests. */
    private static final int MIN_BULK = 10;

    private static final ImmutableSet<ErrorCode> METASTORE_FAILURES =
            ImmutableSet.of(HIVE_METASTORE_ERROR.toErrorCode(), SLUICE_METASTORE_ERROR.toErrorCode());

    private final Parallel parallel;

    @Inject
    Relations(Parallel parallel, CatalogConfig config) {
        this.parallel = parallel.withParallelism(config.getMetadataParallelism());
    }

    public Map<SchemaTableName, RelationType> list(Metastore metastore, Optional<String> schema) {
        List<String> schemas = schema.map(List::of).orElseGet(metastore::listSchemas);
        return parallel.map(schemas, name -> listVisible(metastore, name)).stream()
                .flatMap(List::stream)
                .collect(toImmutableMap(
                        TableInfo::tableName,
                        info -> info.extendedRelationType().toRelationType(),
                        (first, _) -> first));
    }

    /** For what is only shown to a user: a schema that the caller may not list is empty, and fails no listing of others. */
    public static List<TableInfo> listVisible(Metastore metastore, String schema) {
        try {
            return metastore.listRelations(schema);
        } catch (TrinoException e) {
            if (metastore.isDenial(e)) {
                return List.of();
            }
            throw e;
        }
    }

    /** @param isTolerable the failures for which a schema is left out */
    public Set<SchemaTableName> listAll(Metastore metastore, Predicate<TrinoException> isTolerable) {
        List<List<TableInfo>> listings = parallel.map(metastore.listSchemas(), schema -> {
            try {
                return metastore.listRelations(schema);
            } catch (TrinoException e) {
                if (!isTolerable.test(e)) {
                    throw e;
                }
                LOG.warn("The schema %s cannot be listed: %s", schema, e.getMessage());
                return List.of();
            }
        });
        return listings.stream().flatMap(List::stream).map(TableInfo::tableName).collect(Collectors.toSet());
    }

    /** Leaves out an entry that is gone or cannot be read. */
    public List<Relation> read(Metastore metastore, Set<SchemaTableName> names) {
        return read(metastore, names, _ -> false);
    }

    /** Leaves out an entry that is gone or malformed, but fails if the metastore does. */
    public List<Relation> readAll(Metastore metastore) {
        return readAll(metastore, listAll(metastore, _ -> false), _ -> false);
    }

    /** @param isTolerable the failures of the metastore for which an entry is left out too */
    public List<Relation> readAll(
            Metastore metastore, Set<SchemaTableName> names, Predicate<TrinoException> isTolerable) {
        List<Relation> unambiguous = read(
                metastore,
                Sets.filter(names, name -> metastore.getTwins(name).isEmpty()),
                e -> e instanceof TrinoException known
                        && METASTORE_FAILURES.contains(known.getErrorCode())
                        && !isTolerable.test(known));
        return Stream.concat(
                        unambiguous.stream(),
                        names.stream().map(metastore::getTwins).flatMap(List::stream))
                .toList();
    }

    private List<Relation> read(Metastore metastore, Set<SchemaTableName> names, Predicate<RuntimeException> isFatal) {
        List<String> largeSchemas = names.stream()
                .collect(Collectors.groupingBy(SchemaTableName::getSchemaName, Collectors.counting()))
                .entrySet()
                .stream()
                .filter(schema -> schema.getValue() >= MIN_BULK)
                .map(Map.Entry::getKey)
                .toList();
        Map<SchemaTableName, Relation> known = parallel.map(largeSchemas, metastore::getRelationsInBulk).stream()
                .flatMap(List::stream)
                .collect(toImmutableMap(Relation::name, relation -> relation, (first, _) -> first));
        List<Optional<Relation>> found = parallel.map(List.copyOf(names), name -> {
            try {
                return Optional.ofNullable(known.get(name)).or(() -> metastore.getRelation(name));
            } catch (RuntimeException e) {
                if (isFatal.test(e)) {
                    throw e;
                }
                LOG.warn("The metastore's entry for %s cannot be read: %s", name, e.getMessage());
                return Optional.empty();
            }
        });
        return found.stream().flatMap(Optional::stream).toList();
    }
}
