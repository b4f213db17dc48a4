package dev.sluice.optimizeprocedure.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.reflect.Reflection;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.ManagedTable;
import dev.sluice.log.testing.MemoryStore;
import dev.sluice.log.testing.TestingTables;
import dev.sluice.optimizeprocedure.job.CloneFinder;
import dev.sluice.optimizeprocedure.job.Job;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Tables in memory on one clock, with a store in whose way a test can stand. No data file needs to be Parquet. */
public final class MemoryLake {
    private final MemoryStore store = new MemoryStore();
    private final Snapshots snapshots = TestingTables.snapshots();
    private final Map<Location, ManagedTable> managed = new ConcurrentHashMap<>();
    private final List<Trap> traps = new CopyOnWriteArrayList<>();
    private final Queue<String> requests = new ConcurrentLinkedQueue<>();
    private final List<CloneFinder.Candidate> named = new CopyOnWriteArrayList<>();
    private final TrinoFileSystem fileSystem = Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
        meet(
                method.getName(),
                arguments[0] instanceof Collection<?> many ? Iterables.getFirst(many, "") : arguments[0]);
        try {
            return method.invoke(store.fileSystem(), arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    });

    private record Trap(Pattern request, AtomicInteger skip, Runnable step) {}

    /** An empty table of one column, {@code id}, at version 0. */
    public MemoryTable create(String name, String... properties) {
        MemoryTable table = table(name);
        table.define(new DeltaStruct(List.of(new DeltaField("id", DeltaPrimitive.LONG))), List.of(), properties);
        return table;
    }

    /** A table whose version 1 has the file {@code old}, which version 2 replaces by {@code new}. */
    public MemoryTable updated(String name, String... properties) {
        MemoryTable table = create(name, properties);
        table.add("old");
        table.commit(table.removal("old"), table.write("new"));
        return table;
    }

    /** It need not exist. */
    public MemoryTable table(String name) {
        return new MemoryTable(this, name, open(Location.of("memory:///" + name)));
    }

    /** Gives a table that does not exist yet a catalog that owns its commits. */
    public ManagedTable manage(String name) {
        return managed.computeIfAbsent(
                Location.of("memory:///" + name), root -> new ManagedTable(storage(root), store.clock()));
    }

    /** From now on the table is reached by its folder alone. */
    public void forgetCatalog(String name) {
        managed.remove(Location.of("memory:///" + name));
    }

    private DeltaTable open(Location root) {
        TableStorage storage = storage(root);
        return Optional.ofNullable(managed.get(storage.root()))
                .map(ManagedTable::open)
                .orElseGet(() -> new DeltaTable(store.table(root).log(), storage, store.clock()));
    }

    private TableStorage storage(Location root) {
        return new TableStorage(fileSystem, root, Optional.empty());
    }

    public Job job(String description) {
        return new Job(description, snapshots, this::open, (_, _, _) -> List.copyOf(named), TestingTables.parallel());
    }

    /** The tables that a search of the catalog finds. */
    public List<CloneFinder.Candidate> named() {
        return named;
    }

    public MemoryStore store() {
        return store;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    public long now() {
        return store.clock().millis();
    }

    public void pass(Duration time) {
        store.clock().advance(time);
    }

    /** Runs a step once, before the next request that matches as its method, a space and its path. */
    public void before(String request, Runnable step) {
        traps.add(new Trap(Pattern.compile(request), new AtomicInteger(), step));
    }

    /** Fails one request that matches, after letting some pass. */
    public void fail(String request, int skip) {
        traps.add(new Trap(Pattern.compile(request), new AtomicInteger(skip), () -> {
            throw new UncheckedIOException(new IOException("the store is down"));
        }));
    }

    private void meet(String method, Object location) {
        String request = method + " " + location.toString().replace("memory:///", "");
        requests.add(request);
        for (Trap trap : traps) {
            if (trap.request().matcher(request).matches() && trap.skip().getAndDecrement() == 0) {
                traps.remove(trap);
                trap.step().run();
            }
        }
    }

    public void assertAllSprung() {
        assertThat(traps).isEmpty();
    }

    /** Counts the requests since the last call. */
    public long take(String request) {
        long count = requests.stream()
                .filter(Pattern.compile(request).asMatchPredicate())
                .count();
        requests.clear();
        return count;
    }

    public static void assertFails(ThrowingCallable work, ErrorCodeSupplier code, String... messageParts) {
        assertThatThrownBy(work)
                .hasMessageContainingAll(messageParts)
                .isInstanceOfSatisfying(
                        TrinoException.class, e -> assertThat(e.getErrorCode()).isEqualTo(code.toErrorCode()));
    }
}
