package dev.sluice.log.storage;

import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** The log on HDFS, where the commit is the rename of a whole file to a name that is still free. */
record RenameLogStore(TrinoFileSystem fileSystem, Location directory) implements LogStore {
    @Override
    public void createExclusive(String name, byte[] content) throws IOException {
        create(name, output -> output.write(content));
    }

    @Override
    public void createExclusive(String name, Path content) throws IOException {
        create(name, output -> Files.copy(content, output));
    }

    @Override
    public void replace(String name, byte[] content) throws IOException {
        // The client in the plugin's folder hdfs makes this a rename too.
        fileSystem.newOutputFile(directory.appendPath(name)).createOrOverwrite(content);
    }

    @Override
    public void publish(String name, Content content) throws IOException {
        try {
            create(name, content);
        } catch (FileAlreadyExistsException _) {
            // Another writer published the same state first.
        }
    }

    private void create(String name, Content content) throws IOException {
        Location target = directory.appendPath(name);
        try (StagedFile file =
                new StagedFile(fileSystem, target, ".%s.%s.tmp".formatted(target.fileName(), UUID.randomUUID()))) {
            content.writeTo(file.output());
            file.publish();
        }
    }
}
