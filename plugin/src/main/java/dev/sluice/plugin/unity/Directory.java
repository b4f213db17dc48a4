package dev.sluice.plugin.unity;

import static io.trino.spi.StandardErrorCode.AMBIGUOUS_NAME;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.inject.Inject;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.plugin.unity.api.NamesApi;
import dev.sluice.plugin.unity.api.UnityConfig;
import dev.sluice.plugin.unity.api.UnityTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.Nullable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Leads from Trino's names, which are in lower case, to the catalog's, which may be in any. Only a listing shows the spellings
 * of a name, so they are held, and listed again beside a lookup once they are no longer recent.
 */
final class Directory {
    private static final Duration MAX_AGE = Duration.ofMinutes(10);

    private static final int MAX_NAMES = 1_000_000;

    /** As the open-source server has it. */
    private static final int NAMES_PER_PAGE = 100;
    /** Other names may not fit a path of the API. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[\\w-]+");

    private final NamesApi api;
    private final Parallel parallel;
    private final Duration recheckInterval;
    /** Has at most one entry. */
    private final Cache<Boolean, Listing<String>> schemas = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(MAX_AGE)
            .build();
    /** By the schema's own spelling. */
    private final Cache<String, Listing<Spelling>> tables = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(MAX_AGE)
            .maximumWeight(MAX_NAMES)
            .weigher((String _, Listing<Spelling> listing) -> listing.names().size() + 1)
            .build();

    private record Spelling(String name, boolean delta) {}

    private record Listing<T>(ImmutableListMultimap<String, T> names, Stopwatch age) {
        Listing(ImmutableListMultimap<String, T> names) {
            this(names, Stopwatch.createStarted());
        }

        int pages() {
            return 1 + names.size() / NAMES_PER_PAGE;
        }

        boolean isOlderThan(Duration time) {
            return age.elapsed().compareTo(time) >= 0;
        }
    }

    /** What the last listings say of a name whose schema has one spelling. */
    private record Held(String schema, Listing<Spelling> listing, List<Spelling> spellings) {}

    @Inject
    Directory(NamesApi api, Parallel parallel, UnityConfig config) {
        this.api = api;
        this.parallel = parallel;
        this.recheckInterval = config.getRecheckInterval().toJavaTime();
    }

    List<String> listSchemas() {
        return relistSchemas().keySet().asList();
    }

    /** Gives a call the catalog's spelling. If it finds nothing there, the spelling may be outdated, and is looked up anew. */
    <T> Optional<T> inSchema(String name, Function<String, Optional<T>> call) {
        List<String> held = recentSpellings(name);
        return Optional.of(held)
                .filter(spellings -> spellings.size() == 1)
                .flatMap(spellings -> call.apply(spellings.getFirst()))
                .or(() -> only("schema", name, relistSchemas().get(name)).flatMap(call));
    }

    /** Of every schema that has this name, since one clash must not fail a listing of the whole catalog. */
    List<UnityTable> listTables(String schema, boolean withColumns) {
        List<Optional<List<UnityTable>>> listings = recentSpellings(schema).stream()
                .map(spelled -> relist(spelled, withColumns))
                .toList();
        if (listings.isEmpty() || listings.contains(Optional.empty())) {
            listings = relistSchemas().get(schema).stream()
                    .map(spelled -> relist(spelled, withColumns))
                    .toList();
        }
        return listings.stream().flatMap(Optional::stream).flatMap(List::stream).toList();
    }

    /** One request for a name whose spelling is held and recent. */
    Optional<UnityTable> find(SchemaTableName name) {
        return held(name)
                .filter(held -> held.spellings().size() == 1)
                .flatMap(this::loadAndRecheck)
                .filter(_ ->
                        held(name).filter(held -> held.spellings().size() == 1).isPresent())
                .or(() -> search(name));
    }

    private Optional<UnityTable> loadAndRecheck(Held held) {
        AtomicReference<Optional<UnityTable>> found = new AtomicReference<>();
        parallel.run(tasks -> {
            if (isDue(schemas.getIfPresent(true))) {
                tasks.submit(this::relistSchemas);
            }
            if (isDue(held.listing())) {
                tasks.submit(() -> relist(held.schema(), false));
            }
            found.set(load(held.schema(), held.spellings().getFirst()));
        });
        return requireNonNull(found.get());
    }

    private Optional<UnityTable> search(SchemaTableName name) {
        Held held = held(name).filter(known -> known.spellings().size() <= 1).orElse(null);
        // Trino asks for a name such as t$files as a table first, and the catalog refuses to create one.
        if (held != null && held.spellings().isEmpty() && name.getTableName().contains("$")) {
            return Optional.empty();
        }
        // Otherwise each new table would cost a listing of all that came before it.
        if (held != null
                && held.listing().pages() > 1
                && !held.listing().isOlderThan(recheckInterval)
                && PLAIN_NAME.matcher(name.getTableName()).matches()) {
            return api.loadTable(held.schema(), name.getTableName());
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

    private Optional<Held> held(SchemaTableName name) {
        List<String> schema = heldSpellings(name.getSchemaName());
        return Optional.ofNullable(schema.size() == 1 ? tables.getIfPresent(schema.getFirst()) : null)
                .map(listing ->
                        new Held(schema.getFirst(), listing, listing.names().get(name.getTableName())));
    }

    private List<String> heldSpellings(String schema) {
        Listing<String> held = schemas.getIfPresent(true);
        return held == null ? List.of() : held.names().get(schema);
    }

    private List<String> recentSpellings(String schema) {
        return isDue(schemas.getIfPresent(true)) ? List.of() : heldSpellings(schema);
    }

    /** A long listing lasts longer, so that the rate of requests does not grow with a schema. */
    private boolean isDue(@Nullable Listing<?> listing) {
        return listing == null || listing.isOlderThan(recheckInterval.multipliedBy(listing.pages()));
    }

    @CanIgnoreReturnValue
    private ImmutableListMultimap<String, String> relistSchemas() {
        ImmutableListMultimap<String, String> listed = Multimaps.index(api.listSchemas(), Directory::fold);
        schemas.put(true, new Listing<>(listed));
        return listed;
    }

    @CanIgnoreReturnValue
    private Optional<List<UnityTable>> relist(String schema, boolean withColumns) {
        Optional<List<UnityTable>> listed = api.listTables(schema, withColumns);
        listed.ifPresent(all -> tables.put(
                schema,
                new Listing<>(Multimaps.index(
                        all.stream().map(Directory::spelling).iterator(), spelling -> fold(spelling.name())))));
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
