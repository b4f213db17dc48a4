package dev.sluice.log.transaction;

import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.transaction.TestingWriter.inFolder;
import static dev.sluice.log.transaction.TestingWriter.liveFiles;
import static dev.sluice.log.transaction.TestingWriter.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.LogStore;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.TestingTables;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.memory.MemoryFileSystem;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits on HDFS, with the renames that a real NameNode cannot be made to fail at will. */
final class TestRenameCommits {
    private static final String STORE = "hdfs://namenode/";

    private final MemoryFileSystem files = new MemoryFileSystem();
    private final Queue<Rename> nextRenames = new ArrayDeque<>();
    private final DeltaTable storage = inFolder(new TableStorage(
            Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> forward(method, arguments)),
            Location.of(STORE + "t"),
            Optional.empty()));
    private final Snapshots snapshots = TestingTables.snapshots();
    private final TestingWriter writer = new TestingWriter(snapshots);

    private interface Rename {
        void run(Location source, Location target) throws IOException;
    }

    @BeforeEach
    void createTable() {
        writer.create(storage, write(protocol(), metadata()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRenameWithoutAnAnswerCommitsOnce(boolean arrives) throws IOException {
        nextRenames.add((source, target) -> {
            if (arrives) {
                files.renameFile(source, target);
            }
            throw new IOException("no answer");
        });
        writer.commit(snapshots.latest(storage), write(file(1)));

        assertThat(nextRenames).isEmpty();
        assertThat(liveFiles(storage)).extracting(AddFile::path).containsExactly("file1");
        assertThat(names()).containsExactly(LogFile.commitName(0), LogFile.commitName(1));
    }

    @Test
    void theLoserOfARaceTakesTheNextVersion() throws IOException {
        nextRenames.add((source, target) -> {
            Snapshots others = TestingTables.snapshots();
            new TestingWriter(others).commit(others.latest(storage), write(file(2)));
            files.renameFile(source, target);
        });
        writer.commit(snapshots.latest(storage), write(file(1)));

        assertThat(liveFiles(storage)).extracting(AddFile::path).containsExactlyInAnyOrder("file1", "file2");
        assertThat(names()).containsExactly(LogFile.commitName(0), LogFile.commitName(1), LogFile.commitName(2));
    }

    @Test
    void onlyAnothersFileCountsAsATakenName() {
        LogStore store = storage.storage().logStore();
        nextRenames.add((source, target) -> {
            files.renameFile(source, target);
            throw new IOException("no answer");
        });
        assertThatThrownBy(() -> store.createExclusive("note", new byte[] {1})).isExactlyInstanceOf(IOException.class);
        assertThatThrownBy(() -> store.createExclusive("note", new byte[] {2}))
                .isInstanceOf(FileAlreadyExistsException.class);
    }

    @Test
    void aCheckpointThatFailsHalfwayLeavesNothing() throws IOException {
        assertThatThrownBy(
                        () -> storage.storage().logStore().publish("0".repeat(20) + ".checkpoint.parquet", output -> {
                            output.write(1);
                            throw new IOException("halfway");
                        }))
                .hasMessage("halfway");
        assertThat(names()).containsExactly(LogFile.commitName(0));
    }

    private List<String> names() throws IOException {
        List<String> names = new ArrayList<>();
        for (FileIterator listing = files.listFiles(Location.of("memory:///")); listing.hasNext(); ) {
            names.add(listing.next().location().fileName());
        }
        return names;
    }

    private Object forward(Method method, Object[] arguments) throws Throwable {
        Object[] moved = Stream.of(arguments)
                .map(argument ->
                        argument instanceof Location location ? Location.of("memory:///" + location.path()) : argument)
                .toArray();
        if (method.getName().equals("renameFile") && !nextRenames.isEmpty()) {
            nextRenames.remove().run((Location) moved[0], (Location) moved[1]);
            return null;
        }
        try {
            return method.invoke(files, moved);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
