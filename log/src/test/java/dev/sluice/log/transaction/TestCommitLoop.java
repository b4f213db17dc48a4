package dev.sluice.log.transaction;

import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.transaction.TestingWriter.change;
import static dev.sluice.log.transaction.TestingWriter.idsBelow;
import static dev.sluice.log.transaction.TestingWriter.liveFiles;
import static dev.sluice.log.transaction.TestingWriter.withVector;
import static dev.sluice.log.transaction.TestingWriter.write;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.MemoryStore;
import dev.sluice.log.testing.TestingTables;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of winner against every kind of loser. */
final class TestCommitLoop {
    private static final String PASSES = "-";

    private final Snapshots snapshots = TestingTables.snapshots();
    private final TestingWriter writer = new TestingWriter(snapshots);
    private final MemoryStore store = new MemoryStore();

    /** The table has the files 1, 2, 3 and 50. Those that read, read the ids below 10. All that remove, remove file 1. */
    enum Loser {
        SERIALIZABLE,
        WRITE_SERIALIZABLE,
        CHANGES_METADATA,
        REARRANGES,
        BLIND_APPEND,
        EXCLUSIVE,
        HISTORY_ONLY
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            metadata          | metadata  metadata  metadata  metadata  metadata  metadata  -
            harmless feature  | -         -         protocol  -         -         allows    -
            demanding feature | protocol  protocol  protocol  protocol  protocol  protocol  -
            dropped feature   | protocol  protocol  protocol  protocol  protocol  protocol  -
            blind append      | added     -         added     -         -         allows    -
            other append      | added     added     added     -         -         allows    -
            unlabelled append | added     added     added     -         -         allows    -
            distant append    | -         -         -         -         -         allows    -
            same file removed | same      same      removed   same      -         same      -
            same file re-added| same      same      -         same      -         same      -
            read file removed | removed   removed   removed   -         -         allows    -
            other file removed| -         -         -         -         -         allows    -
            same batch        | batch     batch     -         -         -         allows    -
            other batch       | -         -         -         -         -         allows    -
            same domain       | domain    domain    -         domain    -         allows    -
            other domain      | -         -         -         -         -         allows    -
            """)
    void conflicts(String winner, String outcomes) {
        List<String> expected = Splitter.on(' ').omitEmptyStrings().splitToList(outcomes);
        for (Loser loser : Loser.values()) {
            DeltaTable table = store.table(loser.name());
            Metadata metadata = metadata()
                    .withProperties(Map.of(
                            "delta.isolationLevel",
                            loser == Loser.SERIALIZABLE ? "Serializable" : "WriteSerializable"));
            TestingTables.commit(
                    table, protocol("domainMetadata", "appendOnly"), metadata, file(1), file(2), file(3), file(50));
            Snapshot read = snapshots.latest(table);
            store.log(table)
                    .beforeNextCommit(() -> TestingTables.commit(
                            table, winning(winner, metadata).toArray(Action[]::new)));

            String outcome = expected.get(loser.ordinal());
            if (outcome.equals(PASSES)) {
                assertThat(writer.commit(read, losing(loser, read)))
                        .as("%s", loser)
                        .isEqualTo(2);
            } else {
                assertThatThrownBy(() -> writer.commit(read, losing(loser, read)), "%s", loser)
                        .as("%s", loser)
                        .isInstanceOfSatisfying(
                                TrinoException.class,
                                e -> assertThat(e.getErrorCode()).isEqualTo(TRANSACTION_CONFLICT.toErrorCode()))
                        .hasMessageContainingAll("Version 1 (", outcome);
                assertThat(snapshots.latest(table).version()).isEqualTo(1);
            }
        }
    }

    private static List<Action> winning(String kind, Metadata metadata) {
        return switch (kind) {
            case "metadata" -> List.of(metadata.withProperties(Map.of("owner", "other")));
            case "harmless feature" -> List.of(protocol("domainMetadata", "appendOnly", "v2Checkpoint"));
            case "demanding feature" -> List.of(protocol("domainMetadata", "appendOnly", "rowTracking"));
            case "dropped feature" -> List.of(protocol("domainMetadata"));
            case "blind append" -> List.of(new CommitInfo(LogJson.newObject().put("isBlindAppend", true)), file(5));
            case "other append" -> List.of(new CommitInfo(LogJson.newObject().put("isBlindAppend", false)), file(5));
            case "unlabelled append" -> List.of(file(5));
            case "distant append" -> List.of(file(60));
            case "same file removed" -> List.of(file(1).remove(0, true));
            case "same file re-added" -> List.of(file(1).withDataChange(false));
            case "read file removed" -> List.of(file(2).remove(0, true));
            case "other file removed" -> List.of(file(50).remove(0, true));
            case "same batch" -> List.of(new SetTransaction("ours", 1, OptionalLong.empty()));
            case "other batch" -> List.of(new SetTransaction("theirs", 1, OptionalLong.empty()));
            case "same domain" -> List.of(new DomainMetadata("ours", "{}", false));
            case "other domain" -> List.of(new DomainMetadata("theirs", "{}", false));
            default -> throw new IllegalArgumentException(kind);
        };
    }

    private static StagedOperation losing(Loser loser, Snapshot read) {
        List<FilePruner> reads = idsBelow(read.storage(), 10);
        DomainMetadata domain = new DomainMetadata("ours", "{}", false);
        return switch (loser) {
            case SERIALIZABLE, WRITE_SERIALIZABLE ->
                change(
                                OperationKind.DELETE,
                                file(1).remove(0, true),
                                new SetTransaction("ours", 2, OptionalLong.empty()),
                                domain)
                        .reading(reads);
            case CHANGES_METADATA ->
                change(OperationKind.ADD_CONSTRAINT, read.header().metadata().withProperties(Map.of("rule", "new")))
                        .reading(reads);
            case REARRANGES ->
                change(OperationKind.OPTIMIZE, file(1).remove(0, false), file(7).withDataChange(false), domain);
            case BLIND_APPEND -> write(file(8));
            case EXCLUSIVE -> change(OperationKind.RESTORE, file(1).remove(0, true));
            case HISTORY_ONLY -> change(OperationKind.VACUUM_START);
        };
    }

    @Test
    void aFileIsNotAddedAgainAfterItsRemoval() {
        DeltaTable table = store.table("t");
        writer.create(table, write(protocol(), metadata(), file(1)));
        Snapshot read = snapshots.latest(table);
        writer.commit(read, write(file(1).remove(0, true)));
        assertThatThrownBy(() -> writer.commit(read, write(file(1).withDataChange(false))))
                .hasMessageContaining("same file");
    }

    @Test
    void aHistoryLineStaysOutOfAnotherTable() {
        DeltaTable table = store.table("t");
        Snapshot read = writer.create(table, protocol(), metadata());
        TestingTables.commit(
                table,
                new Metadata(
                        "another",
                        Optional.empty(),
                        Optional.empty(),
                        Metadata.PARQUET,
                        Map.of(),
                        metadata().schemaString(),
                        List.of(),
                        Map.of(),
                        OptionalLong.empty(),
                        UnknownFields.NONE));

        assertThatThrownBy(() -> writer.commit(read, change(OperationKind.VACUUM_START)))
                .hasMessageContaining("changed the table's metadata");
    }

    @Test
    void twoDeletionVectorsForOneFileConflict() {
        DeltaTable table = store.table("t");
        Snapshot read = writer.create(table, protocol(), metadata(), file(1));
        writer.commit(read, change(OperationKind.DELETE, file(1).remove(0, true), withVector(file(1), 1)));

        assertThatThrownBy(() -> writer.commit(
                        read, change(OperationKind.DELETE, file(1).remove(0, true), withVector(file(1), 2))))
                .hasMessageContainingAll("Version 1 (DELETE)", "same file");
        assertThat(liveFiles(table)).containsExactly(withVector(file(1), 1));
    }

    @Test
    void rowIdsAndTimestampsFollowTheWinner() {
        DeltaTable table = store.table("t");
        Snapshot read = writer.create(
                table,
                protocol("rowTracking", "domainMetadata", "inCommitTimestamp"),
                metadata("delta.enableInCommitTimestamps", "true"));
        Instant now = store.clock().instant();
        Instant future = now.plus(Duration.ofDays(1));
        store.log(table).beforeNextCommit(() -> {
            store.clock().set(future);
            new TestingWriter().commit(table, write(file(1)));
            store.clock().set(now);
        });

        assertThat(writer.commit(read, write(file(2)))).isEqualTo(2);

        Snapshot latest = TestingTables.snapshots().latest(table);
        CommitInfo info = LoggedCommit.read(table, latest.lastFile()).info();
        assertThat(info.number("readVersion")).hasValue(0);
        assertThat(info.inCommitTimestamp()).hasValue(future.toEpochMilli() + 1);
        assertThat(liveFiles(table)).containsExactly(file(1).withRowIds(0, 1), file(2).withRowIds(2, 2));
        assertThat(RowIds.highWaterMark(latest.header())).isEqualTo(3);
    }

    @Test
    void aWriterThatAlwaysLosesGivesUpAfterTenMinutes() {
        DeltaTable table = store.table("t");
        Snapshot read = writer.create(table, protocol(), metadata());
        loseEveryRace(table);

        assertThatThrownBy(() -> writer.commit(read, write(file(99))))
                .hasMessageContaining("every race for 10 minutes");
        assertThat(snapshots.latest(table).version()).isEqualTo(10);
    }

    private void loseEveryRace(DeltaTable table) {
        store.log(table).beforeNextCommit(() -> {
            store.clock().advance(Duration.ofMinutes(1));
            TestingTables.commit(table);
            loseEveryRace(table);
        });
    }

    @Test
    void theLoserOfVersionZeroNamesTheWinner() {
        DeltaTable table = store.table("t");
        store.log(table).beforeNextCommit(() -> new TestingWriter().create(table, protocol(), metadata(), file(1)));

        assertThatThrownBy(() -> writer.create(table, protocol(), metadata(), file(2)))
                .hasMessageContainingAll("Another table was created", "version 0 (CREATE TABLE)");
        assertThat(liveFiles(table)).containsExactly(file(1));
    }

    @Test
    void aWinnerThatIsNotYetPublishedIsCheckedToo() {
        DeltaTable table = store.table("t");
        Snapshot read = writer.create(table, protocol(), metadata(), file(1));
        store.log(table).holdBackCommits();
        TestingTables.commit(table, file(1).remove(0, true));

        assertThatThrownBy(() -> writer.commit(read, write(file(1).remove(0, true))))
                .hasMessageContaining("same file");
        assertThat(writer.commit(read, write(file(2)))).isEqualTo(2);
    }
}
