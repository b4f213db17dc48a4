package dev.sluice.log.transaction;

import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.transaction.TestingWriter.inFolder;
import static dev.sluice.log.transaction.TestingWriter.liveFiles;
import static dev.sluice.log.transaction.TestingWriter.onDisk;
import static dev.sluice.log.transaction.TestingWriter.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.CommitOutcome;
import dev.sluice.log.table.CommitSpool;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.TestingTables;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.memory.MemoryFileSystem;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestLargeCommits {
    private static final int FILES = 1500;
    private static final Author AUTHOR = new TestingCommitContext().author();

    @Test
    void readBackWholeAndLeaveNoSpool(@TempDir Path root) throws IOException {
        Snapshots snapshots = TestingTables.snapshots();
        TestingWriter writer = new TestingWriter(snapshots);
        DeltaTable table = onDisk(root, "t");
        writer.create(table, creation());
        Snapshot read = snapshots.latest(table);
        StagedOperation more = write(files(FILES).toArray(Action[]::new));
        assertThat(writer.commit(read, more)).isEqualTo(1);
        assertThat(spool(table, CommitContent.of(table, Optional.of(read), OptionalLong.of(0), more, AUTHOR)))
                .as("a second try for the version")
                .isInstanceOf(CommitOutcome.Lost.class);
        assertThat(snapshots.latest(table).loadTotals().files()).isEqualTo(2 * FILES);
        assertThat(liveFiles(table))
                .map(AddFile::path)
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(files(0), files(FILES)).map(AddFile::path).toList());
        try (Stream<Path> log = Files.list(root.resolve("t/_delta_log"))) {
            assertThat(log).hasSize(2);
        }
    }

    /** A stream to S3 would overwrite the winner of a race. */
    @ParameterizedTest
    @CsvSource({"gs://bucket/t, create", "abfs://box@account/t, create", "s3://bucket/t, createExclusive"})
    void areStreamedWhereAStreamIsConditional(String location, String call) throws IOException {
        List<String> calls = new ArrayList<>();
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        MemoryFileSystem probes = new MemoryFileSystem();
        TrinoOutputFile file = Reflection.newProxy(TrinoOutputFile.class, (_, method, arguments) -> {
            calls.add(method.getName());
            if (method.getName().equals("createExclusive")) {
                stored.write((byte[]) arguments[0]);
            }
            return stored;
        });
        DeltaTable table = inFolder(new TableStorage(
                Reflection.newProxy(
                        TrinoFileSystem.class,
                        (_, method, arguments) -> arguments[0].toString().contains("probe")
                                ? method.invoke(probes, Location.of("memory:///probe"))
                                : file),
                Location.of(location),
                Optional.empty()));
        CommitContent content = CommitContent.of(table, Optional.empty(), OptionalLong.empty(), creation(), AUTHOR);

        assertThat(spool(table, content)).isInstanceOf(CommitOutcome.Won.class);
        assertThat(calls).containsExactly(call);
        assertThat(stored.toByteArray()).isEqualTo(content.bytes());
    }

    @Test
    void neverReachTheirKeyOnS3ThroughAClientThatCannotSendThem(@TempDir Path folder) throws IOException {
        MemoryFileSystem files = new MemoryFileSystem();
        Path spool = Files.write(folder.resolve("spool"), new byte[2 << 20]);
        TrinoFileSystem bucket = Reflection.newProxy(
                TrinoFileSystem.class,
                (_, method, arguments) ->
                        method.invoke(files, Location.of("memory:///" + ((Location) arguments[0]).path())));
        DeltaTable table = inFolder(new TableStorage(bucket, Location.of("s3://bucket/t"), Optional.empty()));

        assertThatThrownBy(() -> table.storage().logStore().createExclusive("1.json", spool))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("interceptor");
        assertThat(files.isEmpty()).isTrue();
    }

    private static CommitOutcome spool(DeltaTable table, CommitContent content) throws IOException {
        long version = content.header().version();
        try (CommitSpool spool = table.log().newSpool(version)) {
            return table.log().commit(version, new SpooledCommit(spool, content).write(FileActions.NONE));
        }
    }

    private static StagedOperation creation() {
        return write(Stream.<Action>concat(Stream.of(protocol(), metadata()), files(0))
                .toArray(Action[]::new));
    }

    private static Stream<AddFile> files(long first) {
        return LongStream.range(first, first + FILES).mapToObj(TestingTables::file);
    }
}
