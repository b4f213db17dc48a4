package dev.sluice.plugin.procedure.clone;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.reflect.Reflection;
import dev.sluice.plugin.testing.ObjectStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoOutputFile;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The local disk and an object store at {@code memory:///} behind one file system, in whose way a test can stand. */
public final class Stores implements UnaryOperator<TrinoFileSystem> {
    private final ObjectStore objects = new ObjectStore();
    private final List<Trap> traps = new CopyOnWriteArrayList<>();
    private final Queue<String> requests = new ConcurrentLinkedQueue<>();

    public interface Step {
        void run() throws Exception;
    }

    private record Trap(Pattern request, AtomicInteger skip, Step step) {}

    public ObjectStore objects() {
        return objects;
    }

    /** Runs a step once, before the next request that matches as its method, a space and its location. */
    public void before(String request, Step step) {
        before(request, 0, step);
    }

    public void before(String request, int skip, Step step) {
        traps.add(new Trap(Pattern.compile(request), new AtomicInteger(skip), step));
    }

    public void fail(String request, int skip) {
        before(request, skip, () -> {
            throw new IOException("the store is down");
        });
    }

    public void assertAllSprung() {
        assertThat(traps).isEmpty();
    }

    /** Counts the requests since the last call. */
    public long take(String request) {
        long count = requests.stream().filter(text -> text.matches(request)).count();
        requests.clear();
        return count;
    }

    @Override
    public TrinoFileSystem apply(TrinoFileSystem disk) {
        return Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
            Object first = arguments[0] instanceof Collection<?> many ? Iterables.getFirst(many, null) : arguments[0];
            if (!(first instanceof Location location)) {
                return null;
            }
            return carry(
                    method,
                    location.scheme().equals(Optional.of("memory")) ? objects.direct() : disk,
                    arguments,
                    location);
        });
    }

    private Object carry(Method method, Object target, Object[] arguments, Location location) throws Exception {
        String request = method.getName() + " " + location;
        requests.add(request);
        for (Trap trap : traps) {
            if (trap.request().matcher(request).matches() && trap.skip().getAndDecrement() == 0) {
                traps.remove(trap);
                trap.step().run();
            }
        }
        try {
            return switch (method.invoke(target, arguments)) {
                case TrinoInputFile input ->
                    Reflection.newProxy(
                            TrinoInputFile.class, (_, inner, values) -> carry(inner, input, values, location));
                case TrinoOutputFile output ->
                    Reflection.newProxy(
                            TrinoOutputFile.class, (_, inner, values) -> carry(inner, output, values, location));
                case null -> null;
                case Object other -> other;
            };
        } catch (InvocationTargetException e) {
            throw (Exception) e.getCause();
        }
    }
}
