package dev.sluice.log.storage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;

/** Goes through a folder on disk. Trino's local listing holds the whole tree in memory, and fails when a file goes meanwhile. */
public final class LocalWalk {
    private LocalWalk() {}

    public interface Visitor {
        /** Takes a path below the folder, and returns whether to go on. */
        boolean visit(Path path, BasicFileAttributes attributes) throws IOException;
    }

    /** Visits all but folders. A link is visited, and not followed. */
    public static void walk(Path folder, Visitor visitor) throws IOException {
        Files.walkFileTree(folder, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                return visitor.visit(folder.relativize(file), attributes)
                        ? FileVisitResult.CONTINUE
                        : FileVisitResult.TERMINATE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                boolean isOfNewDisk = failure instanceof AccessDeniedException && file.endsWith("lost+found");
                return failure instanceof NoSuchFileException || isOfNewDisk
                        ? FileVisitResult.CONTINUE
                        : super.visitFileFailed(file, failure);
            }
        });
    }
}
