package dev.sluice.cache.read;

import static io.airlift.slice.Slices.wrappedBuffer;

import com.google.common.reflect.Reflection;
import dev.sluice.cache.range.ByteRange;
import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.memory.MemoryInputFile;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** An object store of random files, which records the ranges that it is asked for. */
final class Store {
    final Queue<ByteRange> requests = new ConcurrentLinkedQueue<>();
    private final Map<String, Slice> files = new ConcurrentHashMap<>();

    interface Gate {
        void pass() throws Exception;
    }

    Slice create(String name, int size) {
        byte[] bytes = new byte[size];
        new Random(name.hashCode() + size).nextBytes(bytes);
        files.put(name, wrappedBuffer(bytes));
        return wrappedBuffer(bytes).copy();
    }

    TrinoInputFile file(String name) {
        return file(name, () -> {});
    }

    /** @param gate runs before each request, which it may delay or refuse */
    TrinoInputFile file(String name, Gate gate) {
        TrinoInputFile file = new MemoryInputFile(Location.of("memory:///" + name), files.get(name));
        TrinoInput input = Reflection.newProxy(TrinoInput.class, (_, method, arguments) -> {
            if (method.getName().equals("close")) {
                return null;
            }
            ByteRange range = new ByteRange((long) arguments[0], (int) arguments[1]);
            requests.add(range);
            gate.pass();
            return file.newInput().readFully(range.offset(), range.length());
        });
        return Reflection.newProxy(
                TrinoInputFile.class,
                (_, method, _) -> method.getName().equals("newInput") ? input : method.invoke(file));
    }

    /** The requests since the last call. */
    List<ByteRange> drain() {
        List<ByteRange> drained = List.copyOf(requests);
        requests.clear();
        return drained;
    }
}
