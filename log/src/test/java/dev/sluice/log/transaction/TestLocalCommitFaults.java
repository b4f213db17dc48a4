package dev.sluice.log.transaction;

import static dev.sluice.log.transaction.LogOnlyTable.METADATA;
import static dev.sluice.log.transaction.LogOnlyTable.file;
import static dev.sluice.log.transaction.LogOnlyTable.liveFiles;
import static dev.sluice.log.transaction.LogOnlyTable.protocol;
import static dev.sluice.log.transaction.LogOnlyTable.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import io.trino.spi.TrinoException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whichever call to the disk fails, before or after its effect, a commit is there exactly if it was acknowledged. */
final class TestLocalCommitFaults {
    @TempDir
    private Path root;

    private static final class OneFault implements FaultyDisk.Faults {
        private final boolean afterSuccess;
        private int callsLeft;
        private Optional<String> hit = Optional.empty();

        OneFault(int call, boolean afterSuccess) {
            this.callsLeft = call;
            this.afterSuccess = afterSuccess;
        }

        @Override
        public <T> T around(String name, FaultyDisk.Call<T> call) throws IOException {
            if (callsLeft-- != 0) {
                return call.run();
            }
            hit = Optional.of(name);
            if (afterSuccess && call.run() instanceof Closeable opened) {
                opened.close();
            }
            throw new IOException("injected");
        }
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void aFailureOfAnyCallLosesNothing(boolean firstVersion, boolean afterSuccess) {
        Set<String> failedCalls = new TreeSet<>();
        for (int call = 0; ; call++) {
            TableStorage sound = LogOnlyTable.storage(root, "t" + call);
            OneFault fault = new OneFault(call, afterSuccess);
            TableStorage faulty =
                    new TableStorage(sound.fileSystem(), sound.root(), Optional.of(new FaultyDisk(fault).wrap(root)));
            Snapshots snapshots = LogOnlyTable.snapshots();
            CommitLoop committer = new CommitLoop(snapshots, _ -> {});
            if (!firstVersion) {
                committer.create(sound, write(protocol(), METADATA));
            }
            Consumer<TableStorage> commit = storage -> {
                if (firstVersion) {
                    committer.create(storage, write(protocol(), METADATA, file(1)));
                } else {
                    committer.commit(snapshots.latest(storage), write(file(1)));
                }
            };

            long version = firstVersion ? 0 : 1;
            try {
                commit.accept(faulty);
            } catch (TrinoException e) {
                assertThat(e)
                        .isNotInstanceOf(CommitOutcomeUnknownException.class)
                        .hasMessageContaining("injected");
                assertThat(LogListing.list(sound, version, LogListing.LATEST).commits())
                        .isEmpty();
                commit.accept(sound);
            }
            assertThat(LogOnlyTable.snapshots().latest(sound).version()).isEqualTo(version);
            assertThat(liveFiles(sound)).extracting(AddFile::path).containsExactly(file(1).path());
            if (fault.hit.isEmpty()) {
                break;
            }
            failedCalls.add(fault.hit.get());
        }
        assertThat(failedCalls).contains("list", "mkdir", "write", "sync", "link", "delete");
    }
}
