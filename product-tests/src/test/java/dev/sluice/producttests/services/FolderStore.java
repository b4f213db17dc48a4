package dev.sluice.producttests.services;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A store whose files lie in a local folder: the disk itself, or S3Proxy.
 *
 * @param root the folder's location, with a slash at its end
 */
public record FolderStore(String root, Path folder, Map<String, String> catalogProperties) implements Store {
    @Override
    public String location(String path) {
        return root + path;
    }

    public Path path(String location) {
        checkArgument(location.startsWith(root), "%s is not under %s", location, root);
        return folder.resolve(location.substring(root.length()));
    }

    @Override
    public List<String> fileNames(String location) throws IOException {
        List<String> names = new ArrayList<>();
        Files.walkFileTree(path(location), new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                names.add(file.getFileName().toString());
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                // Work in the background has temporary files.
                return failure instanceof NoSuchFileException
                        ? FileVisitResult.CONTINUE
                        : super.visitFileFailed(file, failure);
            }
        });
        return names;
    }

    @Override
    public void deleteFile(String location) throws IOException {
        Files.delete(path(location));
    }
}
