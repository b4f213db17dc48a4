package dev.sluice.plugin.testing;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Lists a folder while background work goes on. {@link Files#walk} fails when a temporary file vanishes under it. */
public final class FileTree {
    private FileTree() {}

    /** Every file but a checksum that is still being written. */
    public static Stream<Path> files(Path folder) {
        Traverser<File> tree = Traverser.forTree(file -> Files.isSymbolicLink(file.toPath())
                ? List.of()
                : List.of(Objects.requireNonNullElse(file.listFiles(), new File[0])));
        return Streams.stream(tree.breadthFirst(folder.toFile()))
                .filter(file -> file.isFile() && !file.getName().contains(".crc."))
                .map(File::toPath);
    }

    /** Every file of a table's folder outside its own log. */
    public static Set<Path> outsideLog(Path table) {
        return files(table)
                .filter(file -> !file.startsWith(table.resolve("_delta_log")))
                .collect(toImmutableSet());
    }
}
