package dev.sluice.plugin.unity;

import static io.trino.spi.StandardErrorCode.AMBIGUOUS_NAME;
import static java.util.Locale.ENGLISH;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.inject.Inject;
import dev.sluice.plugin.unity.api.NamesApi;
import dev.sluice.plugin.unity.api.UnityTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Leads from Trino's names, which are in lower case, to the catalog's, which may be in any. Only a listing shows the spellings
 * of a name, so they are held, and a name that is not among them costs a new listing.
 */
final class Directory {
    /** A name that gains a second spelling is reported after this time at the latest. */
    private static final Duration MAX_AGE = Duration.ofMinutes(10);

    private static final int MAX_NAMES = 1_000_000;

    private final NamesApi api;
    /** Has at most one entry. */
    private final Cache<Boolean, ImmutableListMultimap<String, String>> schemas = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(MAX_AGE)
            .build();
    /** By the schema's own spelling. */
    private final Cache<String, ImmutableListMultimap<String, Spelling>> tables = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(MAX_AGE)
            .maximumWeight(MAX_NAMES)
            .weigher((String _, ImmutableListMultimap<String, Spelling> names) -> names.size() + 1)
            .build();

    private record Spelling(String name, boolean delta) {}

    @Inject
    Directory(NamesApi api) {
        this.api = api;
    }

    List<String> listSchemas() {
        return relistSchemas().keySet().asList();
    }

    /** Gives a call the catalog's spelling. If it finds nothing there, the spelling may be outdated, and is looked up anew. */
    <T> Optional<T> inSchema(String name, Function<String, Optional<T>> call) {
        List<String> held = heldSpellings(name);
        return Optional.of(held)
                .filter(spellings -> spellings.size() == 1)
                .flatMap(spellings -> call.apply(spellings.getFirst()))
                .or(() -> only("schema", name, relistSchemas().get(name)).flatMap(call));
    }

    /** Of every schema that has this name, since one clash must not fail a listing of the whole catalog. */
    List<UnityTable> listTables(String schema, boolean withColumns) {
        List<Optional<List<UnityTable>>> listings = heldSpellings(schema).stream()
                .map(spelled -> relist(spelled, withColumns))
                .toList();
        if (listings.isEmpty() || listings.contains(Optional.empty())) {
            listings = relistSchemas().get(schema).stream()
                    .map(spelled -> relist(spelled, withColumns))
                    .toList();
        }
        return listings.stream().flatMap(Optional::stream).flatMap(List::stream).toList();
    }

    /** One request for a name whose spelling is held. */
    Optional<UnityTable> find(SchemaTableName name) {
        List<String> heldSchemas = heldSpellings(name.getSchemaName());
        ImmutableListMultimap<String, Spelling> held =
                heldSchemas.size() == 1 ? tables.getIfPresent(heldSchemas.getFirst()) : null;
        if (held != null) {
            List<Spelling> spellings = held.get(name.getTableName());
            Optional<UnityTable> found =
                    spellings.size() == 1 ? load(heldSchemas.getFirst(), spellings.getFirst()) : Optional.empty();
            // Trino asks for a name such as t$files as a table first, and the catalog refuses to create one.
            if (found.isPresent() || (spellings.isEmpty() && name.getTableName().contains("$"))) {
                return found;
            }
        }
        List<UnityTable> matches = inSchema(name.getSchemaName(), schema -> relist(schema, false)).stream()
                .flatMap(List::stream)
                .filter(table -> fold(table.name()).equals(name.getTableName()))
                .toList();
        return only("table", name, Lists.transform(matches, UnityTable::name))
                .flatMap(_ -> load(matches.getFirst().schema(), spelling(matches.getFirst())));
    }

    /** Whether the last listing showed several schemas of this name. */
    boolean isAmbiguous(String schema) {
        return heldSpellings(schema).size() > 1;
    }

    void forgetAll() {
        schemas.invalidateAll();
        tables.invalidateAll();
    }

    void forget(String schema) {
        tables.asMap().keySet().removeIf(spelled -> fold(spelled).equals(schema));
    }

    private List<String> heldSpellings(String schema) {
        ImmutableListMultimap<String, String> held = schemas.getIfPresent(true);
        return held == null ? List.of() : held.get(schema);
    }

    private ImmutableListMultimap<String, String> relistSchemas() {
        ImmutableListMultimap<String, String> listed = Multimaps.index(api.listSchemas(), Directory::fold);
        schemas.put(true, listed);
        return listed;
    }

    private Optional<List<UnityTable>> relist(String schema, boolean withColumns) {
        Optional<List<UnityTable>> listed = api.listTables(schema, withColumns);
        listed.ifPresent(all -> tables.put(
                schema,
                Multimaps.index(all.stream().map(Directory::spelling).iterator(), spelling -> fold(spelling.name()))));
        return listed;
    }

    private Optional<UnityTable> load(String schema, Spelling table) {
        return table.delta() ? api.loadTable(schema, table.name()) : api.getTable(schema, table.name());
    }

    private static Spelling spelling(UnityTable table) {
        return new Spelling(table.name(), table.kind() == UnityTable.Kind.DELTA);
    }

    private static Optional<String> only(String kind, Object name, List<String> spellings) {
        if (spellings.size() > 1) {
            throw new TrinoException(
                    AMBIGUOUS_NAME,
                    "The %s name %s is ambiguous: Unity Catalog has %s, and Trino cannot tell them apart. Rename all but one there"
                            .formatted(kind, name, spellings.stream().sorted().collect(Collectors.joining(" and "))));
        }
        return spellings.stream().findFirst();
    }

    private static String fold(String name) {
        return name.toLowerCase(ENGLISH);
    }
}
