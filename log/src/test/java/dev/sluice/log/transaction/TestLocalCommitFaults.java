package dev.sluice.log.transaction;

import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.transaction.TestingWriter.inFolder;
import static dev.sluice.log.transaction.TestingWriter.liveFiles;
import static dev.sluice.log.transaction.TestingWriter.onDisk;
import static dev.sluice.log.transaction.TestingWriter.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.TestingTables;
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
            DeltaTable sound = onDisk(root, "t" + call);
            OneFault fault = new OneFault(call, afterSuccess);
            DeltaTable faulty = inFolder(new TableStorage(
                    sound.storage().fileSystem(), sound.root(), Optional.of(new FaultyDisk(fault).wrap(root))));
            Snapshots snapshots = TestingTables.snapshots();
            TestingWriter writer = new TestingWriter(snapshots);
            if (!firstVersion) {
                writer.create(sound, write(protocol(), metadata()));
            }
            Consumer<DeltaTable> commit = storage -> {
                if (firstVersion) {
                    writer.create(storage, write(protocol(), metadata(), file(1)));
                } else {
                    writer.commit(snapshots.latest(storage), write(file(1)));
                }
            };

            long version = firstVersion ? 0 : 1;
            try {
                commit.accept(faulty);
            } catch (TrinoException e) {
                assertThat(e).isNotInstanceOf(CommitMayStandException.class).hasMessageContaining("injected");
                assertThat(sound.log().list(version, LogListing.LATEST).commits())
                        .isEmpty();
                commit.accept(sound);
            }
            assertThat(TestingTables.snapshots().latest(sound).version()).isEqualTo(version);
            assertThat(liveFiles(sound)).extracting(AddFile::path).containsExactly(file(1).path());
            if (fault.hit.isEmpty()) {
                break;
            }
            failedCalls.add(fault.hit.get());
        }
        assertThat(failedCalls).contains("list", "mkdir", "write", "sync", "link", "delete");
    }
}
