package dev.sluice.log.storage;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** The log on a local disk. Trino's local file system has no atomic create. */
record LocalLogStore(Path directory) implements LogStore {
    @Override
    public void createExclusive(String name, byte[] content) throws IOException {
        // A hard link is the one step that both fails on an existing name and shows the content whole.
        stage(name, output -> output.write(content), (staged, target) -> Files.createLink(target, staged));
    }

    @Override
    public Path newSpool(String name) throws IOException {
        // Beside its name, so that it need not be copied.
        return Files.createFile(stagedPath(Files.createDirectories(directory).resolve(name)));
    }

    @Override
    public void createExclusive(String name, Path content) throws IOException {
        LocalDisk.sync(content);
        Files.createLink(directory.resolve(name), content);
        LocalDisk.sync(directory);
        LocalDisk.sync(directory.getParent());
        // The name is taken, so what killed or losing writers have spooled for it is of no use.
        try (DirectoryStream<Path> spools = Files.newDirectoryStream(directory, ".%s.*.tmp".formatted(name))) {
            for (Path spool : spools) {
                Files.deleteIfExists(spool);
            }
        }
    }

    private static Path stagedPath(Path target) {
        return target.resolveSibling(".%s.%s.tmp".formatted(target.getFileName(), UUID.randomUUID()));
    }

    @Override
    public void replace(String name, byte[] content) throws IOException {
        publish(name, output -> output.write(content));
    }

    @Override
    public void publish(String name, Content content) throws IOException {
        stage(name, content, (staged, target) -> {
            // Hadoop keeps a checksum beside each local file, and Spark would take the new content for corrupt.
            Files.deleteIfExists(target.resolveSibling("." + target.getFileName() + ".crc"));
            Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
        });
    }

    private void stage(String name, Content content, Publication publication) throws IOException {
        Path target = directory.resolve(name);
        boolean isNew = !Files.isDirectory(target.getParent());
        Files.createDirectories(target.getParent());
        Path staged = stagedPath(target);
        try {
            try (OutputStream output =
                    new BufferedOutputStream(Files.newOutputStream(staged, StandardOpenOption.CREATE_NEW))) {
                content.writeTo(output);
            }
            LocalDisk.sync(staged);
            publication.publish(staged, target);
            LocalDisk.sync(target.getParent());
            if (isNew) {
                LocalDisk.sync(target.getParent().getParent());
            }
        } finally {
            Files.deleteIfExists(staged);
        }
    }

    private interface Publication {
        void publish(Path staged, Path target) throws IOException;
    }
}
