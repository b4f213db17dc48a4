package dev.sluice.log.manifest.write;

import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.transaction.TestingWriter.change;
import static dev.sluice.log.transaction.TestingWriter.withVector;
import static dev.sluice.log.transaction.TestingWriter.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.background.BackgroundFailures;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.MemoryStore;
import dev.sluice.log.testing.TestingTables;
import dev.sluice.log.transaction.CommitMayStandException;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.TestingWriter;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestSymlinkManifests {
    private static final String FOLDER = "_symlink_format_manifest/";
    private static final Metadata PLAIN = metadata(TableConfiguration.SYMLINK_MANIFEST, "true")
            .withSchema(new DeltaStruct(
                    List.of(new DeltaField("id", DeltaPrimitive.LONG), new DeltaField("p", DeltaPrimitive.STRING))));
    private static final Metadata PARTITIONED = new Metadata(
            PLAIN.id(),
            PLAIN.name(),
            PLAIN.description(),
            PLAIN.formatProvider(),
            PLAIN.formatOptions(),
            PLAIN.schemaString(),
            List.of("p"),
            PLAIN.configuration(),
            PLAIN.createdTime(),
            PLAIN.unknownFields());

    private final MemoryStore store = new MemoryStore();
    private final DeltaTable direct = store.table("t");
    private final BackgroundFailures failures = new BackgroundFailures(store.clock());
    private final Queue<String> written = new ConcurrentLinkedQueue<>();
    private volatile Runnable beforeWrite = () -> {};
    private final DeltaTable table = new DeltaTable(
            direct.log(),
            new TableStorage(
                    Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
                        if (method.getName().equals("newOutputFile")
                                && arguments[0].toString().contains(FOLDER)) {
                            written.add(
                                    ((Location) arguments[0]).parentDirectory().fileName());
                            beforeWrite.run();
                        }
                        return method.invoke(store.fileSystem(), arguments);
                    }),
                    direct.root(),
                    Optional.empty()),
            store.clock());
    private final TestingWriter writer = server();

    private TestingWriter server() {
        Snapshots snapshots = TestingTables.snapshots();
        return new TestingWriter(snapshots, new SymlinkManifests(snapshots, TestingTables.parallel(), failures));
    }

    private static AddFile file(String path, @Nullable String partition) {
        return AddFile.written(path, Collections.singletonMap("p", partition), 1, 0, "{}");
    }

    private static AddFile file(String path) {
        return AddFile.written(path, Map.of(), 1, 0, "{}");
    }

    /** Each manifest's path, and its lines without the table's location. */
    private Map<String, String> manifests() throws IOException {
        Map<String, String> manifests = new HashMap<>();
        for (String path : store.files(direct)) {
            try (InputStream input = store.fileSystem()
                    .newInputFile(direct.root().appendPath(path))
                    .newStream()) {
                manifests.put(
                        path.replace(FOLDER, ""), new String(input.readAllBytes(), UTF_8).replace("memory:///t/", ""));
            }
        }
        return manifests;
    }

    @Test
    void aTableWithoutPartitionsHasOneEvenWhenItIsEmpty() throws IOException {
        writer.create(table, protocol(), PLAIN);
        assertThat(manifests()).isEqualTo(Map.of("manifest", ""));

        writer.commit(table, write(file("b%20%25+c"), file("s3://bucket/elsewhere")));
        assertThat(manifests()).isEqualTo(Map.of("manifest", "b %+c\ns3://bucket/elsewhere\n"));
    }

    /** Spark 4.1 makes these folders. */
    @Test
    void foldersAreSpelledAsHiveSpellsThem() throws IOException {
        writer.create(
                table,
                protocol(),
                PARTITIONED,
                file("1", "a b+c%/=:#{}[]^<>|~"),
                file("2", null),
                file("3", ""),
                file("4", "_x."));

        assertThat(manifests())
                .isEqualTo(Map.of(
                        "p=a b+c%25%2F%3D%3A%23%7B}%5B%5D%5E<>|~/manifest", "1\n",
                        "p=__HIVE_DEFAULT_PARTITION__/manifest", "2\n3\n",
                        "p=_x./manifest", "4\n"));
    }

    @Test
    void onlyChangedPartitionsAreWrittenAndEmptiedOnesGo() throws IOException {
        writer.create(table, protocol(), PARTITIONED, file("1", "a"), file("2", "b"), file("3", "c"));
        written.clear();
        writer.commit(table, change(OperationKind.MERGE, file("2", "b").remove(0, true), file("4", "a")));
        writer.commit(table, change(OperationKind.VACUUM_START));

        assertThat(manifests()).isEqualTo(Map.of("p=a/manifest", "1\n4\n", "p=c/manifest", "3\n"));
        assertThat(written).containsExactly("p=a");
    }

    @Test
    void theyFollowAChangeOfThePartitionColumns() throws IOException {
        writer.create(table, protocol(), PLAIN, file("1"));
        writer.commit(
                table,
                change(OperationKind.REPLACE_TABLE, PARTITIONED, file("1").remove(0, true), file("2", "a")));
        assertThat(manifests()).isEqualTo(Map.of("p=a/manifest", "2\n"));

        writer.commit(table, change(OperationKind.RESTORE, PLAIN, file("2", "a").remove(0, true), file("1")));
        assertThat(manifests()).isEqualTo(Map.of("manifest", "1\n"));
    }

    @Test
    void theyCatchUpWithWritersThatKeepNoneAndComeBackWhenDeleted() throws IOException {
        writer.create(table, protocol(), PARTITIONED, file("1", "a"), file("2", "b"));
        TestingTables.commit(direct, file("3", "c"));
        writer.commit(table, write(file("4", "d")));
        assertThat(manifests()).containsOnlyKeys("p=a/manifest", "p=b/manifest", "p=c/manifest", "p=d/manifest");

        RemoveFile bare = new RemoveFile(
                "1",
                OptionalLong.empty(),
                true,
                Optional.empty(),
                OptionalLong.empty(),
                Optional.empty(),
                OptionalLong.empty(),
                OptionalLong.empty());
        TestingTables.commit(direct, bare);
        writer.commit(table, change(OperationKind.VACUUM_START));
        Map<String, String> current = manifests();
        assertThat(current).containsOnlyKeys("p=b/manifest", "p=c/manifest", "p=d/manifest");

        store.fileSystem().deleteDirectory(direct.root().appendPath(FOLDER));
        writer.commit(table, change(OperationKind.VACUUM_END));
        assertThat(manifests()).isEqualTo(current);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSlowWriterDoesNotLeaveItsListOverALaterOne(boolean rivalEmptiesThePartition) throws IOException {
        writer.create(table, protocol(), PARTITIONED, file("0", "other"));
        beforeWrite = () -> {
            beforeWrite = () -> {};
            server().commit(
                            direct,
                            write(rivalEmptiesThePartition ? file("1", "a").remove(0, true) : file("2", "a")));
        };
        writer.commit(table, write(file("1", "a")));

        assertThat(manifests().get("p=a/manifest")).isEqualTo(rivalEmptiesThePartition ? null : "1\n2\n");
    }

    /** The spellings are those of Spark's add and of delta-rs's remove of one file. */
    @ParameterizedTest
    @CsvSource({"TIMESTAMP, 2020-01-01T10:00:00.000000Z, 2020-01-01 10:00:00.000000", "DOUBLE, 2.0, 2"})
    void aFileThatWasRemovedUnderAnotherSpellingGoes(DeltaPrimitive type, String added, String removed)
            throws IOException {
        DeltaStruct schema =
                new DeltaStruct(List.of(new DeltaField("id", DeltaPrimitive.LONG), new DeltaField("p", type)));
        writer.create(table, protocol(), PARTITIONED.withSchema(schema), file("1", added), file("2", added));
        TestingTables.commit(direct, file("1", removed).remove(0, true));
        writer.commit(table, change(OperationKind.VACUUM_START));

        assertThat(manifests().values()).containsExactly("2\n");
    }

    @Test
    void aFileThatWasRemovedWithEmptyPartitionValuesGoes() throws IOException {
        writer.create(table, protocol(), PARTITIONED, file("1", "a"), file("2", "a"));
        TestingTables.commit(direct, file("1").remove(0, true));
        writer.commit(table, change(OperationKind.VACUUM_START));

        assertThat(manifests()).isEqualTo(Map.of("p=a/manifest", "2\n"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSlowWriterThatFailsLeavesNoOldListNotedAsCurrent(boolean failsForGood) throws IOException {
        writer.create(table, protocol(), PARTITIONED, file("0", "other"));
        Runnable failure = () -> {
            if (!failsForGood) {
                beforeWrite = () -> {};
            }
            throw new UncheckedIOException(new IOException("slow down"));
        };
        beforeWrite = () -> {
            beforeWrite = failure;
            server().commit(direct, write(file("2", "a")));
        };
        if (failsForGood) {
            assertThatThrownBy(() -> writer.commit(table, write(file("1", "a"))))
                    .isInstanceOf(CommitMayStandException.class);
            server().commit(direct, change(OperationKind.VACUUM_START));
        } else {
            writer.commit(table, write(file("1", "a")));
        }

        assertThat(manifests()).containsEntry("p=a/manifest", "1\n2\n");
    }

    @Test
    void aFailureIsToldAndTheNextCommitMakesUpForIt() throws IOException {
        writer.create(table, protocol(), PARTITIONED, file("1", "a"));
        beforeWrite = () -> {
            throw new UncheckedIOException(new IOException("access denied"));
        };
        assertThatThrownBy(() -> writer.commit(table, write(file("2", "b"))))
                .isInstanceOf(CommitMayStandException.class)
                .hasMessageContainingAll("Version 1 was committed", "access denied");
        assertThat(failures.last(table.storage())).isPresent();

        beforeWrite = () -> {};
        writer.commit(table, write(file("3", "c")));
        assertThat(manifests()).containsOnlyKeys("p=a/manifest", "p=b/manifest", "p=c/manifest");
        assertThat(failures.last(table.storage())).isEmpty();
    }

    @Test
    void aVectorOfAnotherWriterIsNeverListed() throws IOException {
        writer.create(table, protocol(), PLAIN);
        TestingTables.commit(direct, withVector(file("1"), 1));

        assertThatThrownBy(() -> writer.commit(table, write(file("2"))))
                .hasMessageContaining("1 has a deletion vector");
        assertThat(manifests()).isEqualTo(Map.of("manifest", ""));
    }

    @Test
    void aTableThatAsksForNoneGetsNone() throws IOException {
        writer.create(table, protocol(), metadata(), TestingTables.file(1));

        assertThat(manifests()).isEmpty();
    }
}
