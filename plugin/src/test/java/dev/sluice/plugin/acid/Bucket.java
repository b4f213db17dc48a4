package dev.sluice.plugin.acid;

import com.google.common.reflect.Reflection;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.Collection;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/** Shows a store in memory as the S3 bucket {@code s3://bucket}, whose listings are in order. */
final class Bucket {
    private Bucket() {}

    static TrinoFileSystem over(TrinoFileSystem memory) {
        return Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
            try {
                Object result = method.invoke(
                        memory, Stream.of(arguments).map(Bucket::inMemory).toArray());
                return result instanceof FileIterator files ? sorted(files) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private static Object inMemory(Object argument) {
        return switch (argument) {
            case Location location -> Location.of("memory:///" + location.path());
            case Collection<?> locations ->
                locations.stream().map(Bucket::inMemory).toList();
            default -> argument;
        };
    }

    private static FileIterator sorted(FileIterator files) throws IOException {
        PriorityQueue<FileEntry> entries = new PriorityQueue<>(
                Comparator.comparing(entry -> entry.location().path()));
        while (files.hasNext()) {
            entries.add(files.next());
        }
        return new FileIterator() {
            @Override
            public boolean hasNext() {
                return !entries.isEmpty();
            }

            @Override
            public FileEntry next() {
                return entries.remove();
            }
        };
    }
}
