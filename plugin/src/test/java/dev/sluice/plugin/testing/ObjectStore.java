package dev.sluice.plugin.testing;

import com.google.common.reflect.Reflection;
import dev.sluice.log.transaction.CommitLoop;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.memory.MemoryFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** An object store in memory, at {@code memory:///}, whose requests a test can stand in the way of. */
public final class ObjectStore {
    private static final Set<String> REQUESTS =
            Set.of("listFilesStartingFrom", "newStream", "newInput", "create", "createExclusive", "createOrOverwrite");

    private final TrinoFileSystem files = new MemoryFileSystem();

    /** One request, which happens only if it is sent. */
    public record Request(String method, Location location, Callable<Object> send) {
        public boolean isCommit() {
            return method.equals("createExclusive") && location.fileName().matches("\\d{20}\\.json");
        }

        /** The listing by which a commit finds its version. A small insert's file is written beside it, in no fixed order. */
        public boolean isListingOfCommit() {
            return method.equals("listFilesStartingFrom") && isMadeBy(CommitLoop.class.getName());
        }

        /** Whether a class whose name starts with one of these is waiting for it in this thread. */
        public boolean isMadeBy(String... classNames) {
            return StackWalker.getInstance()
                    .walk(frames ->
                            frames.anyMatch(frame -> Stream.of(classNames).anyMatch(frame.getClassName()::startsWith)));
        }
    }

    public interface Network {
        Object carry(Request request) throws Exception;
    }

    public TrinoFileSystem direct() {
        return files;
    }

    public TrinoFileSystem through(Network network) {
        return intercept(TrinoFileSystem.class, files, null, network);
    }

    /** The data files and deletion vectors of a table. */
    public Set<String> dataFiles(String location) {
        try {
            Set<String> names = new TreeSet<>();
            for (FileIterator entries = files.listFiles(Location.of(location)); entries.hasNext(); ) {
                names.add(entries.next().location().path());
            }
            names.removeIf(name -> name.contains("_delta_log"));
            return names;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static <T> T intercept(Class<T> type, T target, Location file, Network network) {
        return Reflection.newProxy(type, (_, method, arguments) -> {
            Location location = arguments != null && arguments[0] instanceof Location named ? named : file;
            if (REQUESTS.contains(method.getName())) {
                return network.carry(new Request(method.getName(), location, () -> invoke(method, target, arguments)));
            }
            return switch (invoke(method, target, arguments)) {
                case TrinoInputFile input -> intercept(TrinoInputFile.class, input, location, network);
                case TrinoOutputFile output -> intercept(TrinoOutputFile.class, output, location, network);
                case null -> null;
                case Object other -> other;
            };
        });
    }

    static Object invoke(Method method, Object target, Object[] arguments) throws Exception {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw (Exception) e.getCause();
        }
    }
}
