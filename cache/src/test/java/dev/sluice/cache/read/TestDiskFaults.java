package dev.sluice.cache.read;

import static dev.sluice.cache.read.Node.PAGE;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.lang.Math.toIntExact;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.sluice.cache.disk.DirectoryInUseException;
import dev.sluice.cache.disk.SecondServer;
import io.airlift.slice.Slice;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to the disk, reads return the right bytes, and the log gets one warning. */
final class TestDiskFaults {
    private static final int SIZE = 4 * PAGE;
    private static final Duration PAUSE = Duration.ofMinutes(1);

    private final Node node;
    private final Path directory;
    private final Slice content;

    TestDiskFaults(@TempDir Path root) {
        node = new Node(root);
        directory = node.directories.getFirst();
        content = node.store.create("a", SIZE);
    }

    @AfterEach
    void stop() {
        node.close();
    }

    private long scan() throws IOException {
        return node.scan("a", content);
    }

    private void assertWarnedOnce(String cause) {
        assertThat(node.warnings).singleElement().asString().contains(directory.toString(), cause);
        assertThat(node.cache.diskStatistics().problem()).isPresent();
    }

    private static Store.Gate failing(String message) {
        return () -> {
            throw new IOException(message);
        };
    }

    private void encryptWith(int filler) {
        byte[] key = new byte[32];
        Arrays.fill(key, (byte) filler);
        node.key = Optional.of(new SecretKeySpec(key, "AES"));
    }

    @Test
    void aFullDisk() throws IOException {
        node.restart();
        node.afterWrite = failing("No space left on device");
        assertThat(List.of(scan(), scan())).containsOnly((long) SIZE);
        assertThat(node.entries()).isEmpty();
        assertThat(node.cache.diskStatistics().sizeBytes()).isZero();

        node.afterWrite = () -> {};
        node.pass(PAUSE);
        assertThat(List.of(scan(), scan())).containsExactly((long) SIZE, 0L);
        assertWarnedOnce("No space left on device");
    }

    @Test
    void aDiskThatTurnsReadOnlyStillServesAndIsCleanedLater() throws IOException {
        node.restart();
        scan();
        node.beforeWrite = failing("Read-only file system");
        node.beforeDelete = node.beforeWrite;
        Slice other = node.store.create("b", SIZE);
        assertThat(List.of(node.scan("b", other), node.scan("b", other), scan()))
                .containsExactly((long) SIZE, (long) SIZE, 0L);
        assertWarnedOnce("Read-only file system");

        node.pass(Node.TTL.plus(PAUSE));
        assertThat(scan()).isEqualTo(SIZE);
        assertThat(node.entries()).hasSize(4);
        node.beforeDelete = () -> {};
        node.cache.sweep();
        assertThat(node.entries()).isEmpty();
    }

    @Test
    void aDirectoryThatCannotBeMadeLeavesTheOthersWorking() throws IOException {
        Files.writeString(directory, "in the way");
        node.directories = List.of(directory, directory.resolveSibling("second"));
        node.restart();
        assertThat(List.of(scan(), scan())).containsExactly((long) SIZE, 0L);
        assertWarnedOnce("cannot be written");
    }

    @Test
    void aDiskThatHangsHoldsUpNeitherFillsNorReads() throws IOException {
        node.readTimeout = Duration.ofMillis(20);
        node.restart();
        scan();
        CountDownLatch recovered = new CountDownLatch(1);
        node.beforeWrite = recovered::await;
        node.beforeRead = recovered::await;
        try {
            Slice other = node.store.create("b", SIZE);
            assertThat(node.open("b").read(0, SIZE)).isEqualTo(other);
            CachedFile again = node.open("b");
            assertThat(again.read(0, SIZE)).isEqualTo(other);
            assertThat(again.bytesFromStorage()).isZero();
            assertThat(node.cache.diskStatistics().pendingBytes()).isEqualTo(SIZE);

            CachedFile stuck = node.open("a");
            assertThat(stuck.read(0, SIZE)).isEqualTo(content);
            assertThat(stuck.bytesFromStorage()).isEqualTo(SIZE);
            assertWarnedOnce("too slow");
        } finally {
            recovered.countDown();
        }
    }

    @Test
    void aDirectoryThatVanishesIsUsedAgainOnlyWhenItIsBack() throws IOException {
        node.restart();
        scan();
        MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        assertThat(List.of(scan(), scan())).containsOnly((long) SIZE);
        assertThat(directory).doesNotExist();

        Files.createDirectory(directory);
        node.pass(PAUSE);
        node.cache.sweep();
        assertThat(List.of(scan(), scan())).containsExactly((long) SIZE, 0L);
        assertWarnedOnce(directory.toString());
        assertThatThrownBy(() -> new NodeCache(node.settings())).isInstanceOf(DirectoryInUseException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void flippedBitsAndSwappedFiles(boolean encrypted) throws IOException {
        if (encrypted) {
            encryptWith(1);
        }
        node.restart();
        scan();
        List<Path> entries = node.entries();
        byte[] first = Files.readAllBytes(entries.get(0));
        Files.write(entries.get(1), first);
        first[PAGE - 1] ^= 1;
        Files.write(entries.get(0), first);
        byte[] third = Files.readAllBytes(entries.get(2));
        third[third.length - 1] ^= 1;
        Files.write(entries.get(2), third);

        assertThat(List.of(scan(), scan())).containsExactly(3L * PAGE, 0L);
        assertThat(node.entries()).hasSize(4);
        assertWarnedOnce("does not match its checksum");
    }

    @Test
    void whatAKillOrAPowerCutLeaves() throws IOException {
        node.restart();
        scan();
        node.stop();
        List<Path> entries = node.entries();
        Files.write(entries.get(0), new byte[0]);
        Files.write(entries.get(1), Arrays.copyOf(Files.readAllBytes(entries.get(1)), PAGE));
        Files.write(entries.get(2), new byte[toIntExact(Files.size(entries.get(2)))]);
        Files.writeString(entries.get(3).resolveSibling("stray"), "?");
        node.restart();
        assertThat(node.entries()).containsExactlyInAnyOrder(entries.get(2), entries.get(3));
        assertThat(List.of(scan(), scan())).containsExactly(3L * PAGE, 0L);
    }

    @Test
    void filesArePrivateAndThoseOfAnotherKeyOrVersionAreDeleted() throws IOException {
        Path foreign = Files.writeString(
                Files.createDirectories(directory.resolve("LOCAL")).resolve("not-ours.lock"), "kept");
        Path newer = Files.createDirectories(directory.resolve("sluice-cache/v2-plain/00"));
        node.restart();
        scan();
        encryptWith(1);
        node.restart();
        assertThat(node.entries()).isEmpty();
        assertThat(newer).doesNotExist();
        assertThat(foreign).exists();

        scan();
        for (Path entry : node.entries()) {
            assertThat(content.indexOf(wrappedBuffer(Files.readAllBytes(entry), 0, 16)))
                    .isNegative();
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(entry)))
                    .isEqualTo("rw-------");
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory.resolve("sluice-cache"))))
                .isEqualTo("rwx------");
        node.restart();
        assertThat(node.open("a").read(PAGE - 70_000, 70_001)).isEqualTo(content.slice(PAGE - 70_000, 70_001));
        assertThat(scan()).isZero();
        encryptWith(2);
        node.restart();
        assertThat(scan()).isEqualTo(SIZE);
        assertThat(node.warnings).isEmpty();
    }

    @Test
    void aDirectoryInUseIsRefusedInThisProcessAndInAnother() throws Exception {
        node.restart();
        assertThatThrownBy(() -> new NodeCache(node.settings()))
                .isInstanceOf(DirectoryInUseException.class)
                .hasMessageContaining(directory.toString());

        // The refusal above must not have cost this process its lock.
        String classPath = Stream.of(SecondServer.class, NodeCache.class)
                .map(type ->
                        type.getProtectionDomain().getCodeSource().getLocation().getPath())
                .collect(joining(File.pathSeparator));
        Process second = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        classPath,
                        SecondServer.class.getName(),
                        directory.toString())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(second.getInputStream().readAllBytes(), UTF_8))
                .contains("is in use by another catalog or server");
        assertThat(second.waitFor()).isNotZero();
    }
}
