package dev.sluice.benchmark.measure;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Folders that the benchmark makes for itself. */
public final class Folders {
    private Folders() {}

    /** Deletes links, not what they point to. */
    public static void delete(Path directory) throws IOException {
        if (Files.exists(directory)) {
            MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    /** Fills the folder unless an earlier run did. An interrupted run leaves nothing under its name. */
    public static Path generateOnce(Path directory, Generator generator) throws IOException {
        if (!Files.exists(directory)) {
            Report.progress("Generating " + directory);
            Path unfinished = directory.resolveSibling(directory.getFileName() + ".unfinished");
            delete(unfinished);
            Files.createDirectories(unfinished);
            generator.writeTo(unfinished);
            Files.move(unfinished, directory);
        }
        return directory;
    }

    /** A copy whose files are hard links. */
    public static void link(Path source, Path target) throws IOException {
        try (Stream<Path> paths = Files.walk(source)) {
            for (Path path : paths.toList()) {
                Path copy = target.resolve(source.relativize(path));
                if (Files.isDirectory(path)) {
                    Files.createDirectories(copy);
                } else {
                    Files.createLink(copy, path);
                }
            }
        }
    }

    public interface Generator {
        void writeTo(Path directory) throws IOException;
    }
}
