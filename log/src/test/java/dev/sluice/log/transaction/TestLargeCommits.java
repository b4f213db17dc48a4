package dev.sluice.log.transaction;

import static dev.sluice.log.transaction.LogOnlyTable.METADATA;
import static dev.sluice.log.transaction.LogOnlyTable.protocol;
import static dev.sluice.log.transaction.LogOnlyTable.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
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

    @Test
    void readBackWholeAndLeaveNoSpool(@TempDir Path root) throws IOException {
        Snapshots snapshots = LogOnlyTable.snapshots();
        CommitLoop committer = new CommitLoop(snapshots, _ -> {});
        TableStorage table = LogOnlyTable.storage(root, "t");
        committer.create(table, creation());
        Snapshot read = snapshots.latest(table);
        StagedOperation more = write(files(FILES).toArray(Action[]::new));
        assertThat(committer.commit(read, more)).isEqualTo(1);

        assertThat(PublishedCommit.attempt(table, CommitContent.of(table, Optional.of(read), OptionalLong.of(0), more)))
                .as("a second try for the version")
                .isEmpty();
        assertThat(snapshots.latest(table).totals().files()).isEqualTo(2 * FILES);
        assertThat(LogOnlyTable.liveFiles(table))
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
    void areStreamedWhereAStreamIsConditional(String location, String call) {
        List<String> calls = new ArrayList<>();
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        TrinoOutputFile file = Reflection.newProxy(TrinoOutputFile.class, (_, method, arguments) -> {
            calls.add(method.getName());
            if (method.getName().equals("createExclusive")) {
                stored.write((byte[]) arguments[0]);
            }
            return stored;
        });
        TableStorage table = new TableStorage(
                Reflection.newProxy(TrinoFileSystem.class, (_, _, _) -> file), Location.of(location), Optional.empty());
        CommitContent content = CommitContent.of(table, Optional.empty(), OptionalLong.empty(), creation());

        assertThat(PublishedCommit.attempt(table, content).orElseThrow().whole())
                .isEmpty();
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
        TableStorage table = new TableStorage(bucket, Location.of("s3://bucket/t"), Optional.empty());

        assertThatThrownBy(() -> table.logStore().createExclusive("1.json", spool))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("interceptor");
        assertThat(files.isEmpty()).isTrue();
    }

    private static StagedOperation creation() {
        return write(
                Stream.<Action>concat(Stream.of(protocol(), METADATA), files(0)).toArray(Action[]::new));
    }

    private static Stream<AddFile> files(long first) {
        return LongStream.range(first, first + FILES).mapToObj(LogOnlyTable::file);
    }
}
