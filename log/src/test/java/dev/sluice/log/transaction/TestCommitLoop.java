package dev.sluice.log.transaction;

import static dev.sluice.log.transaction.LogOnlyTable.METADATA;
import static dev.sluice.log.transaction.LogOnlyTable.change;
import static dev.sluice.log.transaction.LogOnlyTable.file;
import static dev.sluice.log.transaction.LogOnlyTable.idsBelow;
import static dev.sluice.log.transaction.LogOnlyTable.liveFiles;
import static dev.sluice.log.transaction.LogOnlyTable.protocol;
import static dev.sluice.log.transaction.LogOnlyTable.write;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.checksum.LiveFiles;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.storage.TableStorage;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of winner against every kind of loser. */
final class TestCommitLoop {
    private static final String PASSES = "-";

    private final Snapshots snapshots = LogOnlyTable.snapshots();
    private final List<CommitNotice> announced = new ArrayList<>();
    private final CommitLoop committer = new CommitLoop(snapshots, announced::add);

    @TempDir
    private Path root;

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
    void conflicts(String winner, String outcomes) throws IOException {
        List<String> expected = Splitter.on(' ').omitEmptyStrings().splitToList(outcomes);
        for (Loser loser : Loser.values()) {
            TableStorage table = LogOnlyTable.storage(root, loser.name());
            Metadata metadata = METADATA.withProperties(
                    Map.of("delta.isolationLevel", loser == Loser.SERIALIZABLE ? "Serializable" : "WriteSerializable"));
            table.logStore()
                    .createExclusive(
                            LogFile.commitName(0),
                            ActionWriter.toLines(List.of(
                                    protocol("domainMetadata", "appendOnly"),
                                    metadata,
                                    file(1),
                                    file(2),
                                    file(3),
                                    file(50))));
            Snapshot read = snapshots.latest(table);
            table.logStore().createExclusive(LogFile.commitName(1), ActionWriter.toLines(winning(winner, metadata)));

            String outcome = expected.get(loser.ordinal());
            if (outcome.equals(PASSES)) {
                assertThat(committer.commit(read, losing(loser, read)))
                        .as("%s", loser)
                        .isEqualTo(2);
            } else {
                assertThatThrownBy(() -> committer.commit(read, losing(loser, read)), "%s", loser)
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
                        new Operation("DELETE"),
                        reads,
                        file(1).remove(0, true),
                        new SetTransaction("ours", 2, OptionalLong.empty()),
                        domain);
            case CHANGES_METADATA ->
                change(
                        new Operation("ADD CONSTRAINT"),
                        reads,
                        read.header().metadata().withProperties(Map.of("rule", "new")));
            case REARRANGES ->
                change(
                        new Operation("OPTIMIZE"),
                        List.of(),
                        file(1).remove(0, false),
                        file(7).withDataChange(false),
                        domain);
            case BLIND_APPEND -> write(file(8));
            case EXCLUSIVE ->
                change(
                        new Operation("RESTORE").exclusive().withMetric("numRemovedFiles", 1),
                        List.of(),
                        file(1).remove(0, true));
            case HISTORY_ONLY -> change(new Operation("VACUUM START"), List.of());
        };
    }

    @Test
    void aFileIsNotAddedAgainAfterItsRemoval() {
        TableStorage table = LogOnlyTable.storage(root, "t");
        committer.create(table, write(protocol(), METADATA, file(1)));
        Snapshot read = snapshots.latest(table);
        committer.commit(read, write(file(1).remove(0, true)));
        assertThatThrownBy(() -> committer.commit(read, write(file(1).withDataChange(false))))
                .hasMessageContaining("same file");
    }

    @Test
    void aHistoryLineStaysOutOfAnotherTable() throws IOException {
        TableStorage table = LogOnlyTable.storage(root, "t");
        committer.create(table, write(protocol(), METADATA));
        Snapshot read = snapshots.latest(table);
        table.logStore()
                .createExclusive(
                        LogFile.commitName(1),
                        ActionWriter.toLines(List.of(new Metadata(
                                "another",
                                Optional.empty(),
                                Optional.empty(),
                                Metadata.PARQUET,
                                Map.of(),
                                METADATA.schemaString(),
                                List.of(),
                                Map.of(),
                                OptionalLong.empty()))));
        assertThatThrownBy(() -> committer.commit(read, write())).hasMessageContaining("changed the table's metadata");
    }

    @Test
    void aStreamedFirstVersionGetsRowIdsThatLaterCommitsKeepAndFollow() {
        TableStorage table = LogOnlyTable.storage(root, "t");
        StagedOperation first = write(protocol("rowTracking", "domainMetadata"), METADATA, file(0));
        StreamedFiles files = consumer -> IntStream.range(0, 10)
                .parallel()
                .forEach(batch -> consumer.accept(LongStream.rangeClosed(1, 500)
                        .mapToObj(id -> file(batch * 500L + id))
                        .toList()));
        committer.create(table, first, files);

        List<AddFile> live = liveFiles(table);
        assertThat(live.stream()
                        .map(file -> file.baseRowId().orElseThrow())
                        .sorted()
                        .toList())
                .isEqualTo(LongStream.rangeClosed(0, 5000)
                        .map(index -> 2 * index)
                        .boxed()
                        .toList());
        assertThat(announced.getFirst().growth()).hasValue(new LiveFiles(5001, 50_010));
        assertThat(announced.getFirst().header().domains())
                .isEqualTo(snapshots.latest(table).header().domains());
        assertThatThrownBy(() -> committer.create(table, first, files))
                .hasMessageContaining("Another table was created");

        AddFile kept = live.getLast();
        committer.commit(snapshots.latest(table), write(kept, file(9000)));
        assertThat(liveFiles(table))
                .contains(kept, file(9000).withRowIds(10_002, 1).withDataChange(false));
    }

    @Test
    void aStreamThatFailsCreatesNothing() {
        TableStorage table = LogOnlyTable.storage(root, "t");
        assertThatThrownBy(() -> committer.create(table, write(protocol(), METADATA), consumer -> {
                    consumer.accept(List.of(file(1)));
                    throw new IllegalStateException("source is gone");
                }))
                .hasMessage("source is gone");
        assertThat(root).isEmptyDirectory();
    }
}
