package dev.sluice.log.storage;

import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The log on HDFS, where the commit is the rename of a whole file to a name that is still free. */
final class RenameLogStore implements LogStore {
    private final TrinoFileSystem fileSystem;
    private final Location directory;

    RenameLogStore(TrinoFileSystem fileSystem, Location directory) {
        this.fileSystem = fileSystem;
        this.directory = directory;
    }

    @Override
    public List<Entry> list(String from, String until) throws IOException {
        // HDFS itself lists a folder in order, so the folders that follow the versions need not be walked.
        boolean ordered = directory.scheme().equals(Optional.of("hdfs"));
        int prefixLength = directory.path().length() + 1;
        List<Entry> entries = new ArrayList<>();
        for (FileIterator files = fileSystem.listFiles(directory); files.hasNext(); ) {
            FileEntry file = files.next();
            String path = file.location().path().substring(prefixLength);
            int slash = path.indexOf('/');
            String name = slash < 0 ? path : path.substring(0, slash);
            if (name.compareTo(until) >= 0) {
                if (ordered) {
                    break;
                }
            } else if (slash < 0 && name.compareTo(from) >= 0) {
                entries.add(new Entry(name, file.length(), file.lastModified().toEpochMilli()));
            }
        }
        return entries;
    }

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
