package dev.sluice.log.transaction;

import static dev.sluice.log.testing.TestingTables.file;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.transaction.TestingWriter.change;
import static dev.sluice.log.transaction.TestingWriter.liveFiles;
import static dev.sluice.log.transaction.TestingWriter.withVector;
import static dev.sluice.log.transaction.TestingWriter.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.IntNode;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.testing.MemoryStore;
import dev.sluice.log.testing.TestingTables;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** No caller asks first here: the commit itself keeps the rules. */
final class TestTableRules {
    private static final String MANIFESTS = TableConfiguration.SYMLINK_MANIFEST;
    private static final Protocol WITH_VECTORS =
            new Protocol(3, 7, Set.of("deletionVectors"), Set.of("deletionVectors"));

    private final DeltaTable table = new MemoryStore().table("t");
    private final Snapshots snapshots = TestingTables.snapshots();
    private final TestingWriter writer = new TestingWriter(snapshots);

    private void assertRefused(StagedOperation change, String reason) {
        long version = snapshots.latest(table).version();
        assertThatThrownBy(() -> writer.commit(table, change))
                .isInstanceOf(TrinoException.class)
                .hasMessageContaining(reason);
        assertThat(snapshots.latest(table).version()).isEqualTo(version);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "REPLICA_REFRESH")
    void noKindTakesRowsOutOfAnAppendOnlyTable(OperationKind kind) {
        writer.create(table, protocol("appendOnly"), metadata("delta.appendOnly", "true"), file(1));
        FileActions many = FileActions.of(consumer -> consumer.accept(LongStream.range(0, 1001)
                .mapToObj(id -> file(id).remove(0, true))
                .toList()));

        assertRefused(change(kind, file(1).remove(0, true)), "delta.appendOnly");
        assertRefused(change(kind, metadata(), file(1).remove(0, true)), "delta.appendOnly");
        assertRefused(change(kind).with(many), "delta.appendOnly");
    }

    @Test
    void anAppendOnlyTableIsAppendedToCompactedAndReplicated() {
        writer.create(table, protocol("appendOnly"), metadata("delta.appendOnly", "true"), file(1));
        writer.commit(table, change(OperationKind.MERGE, file(2)));
        writer.commit(table, change(OperationKind.OPTIMIZE, file(1).remove(0, false), file(3).withDataChange(false)));
        writer.commit(table, change(OperationKind.REPLICA_REFRESH, file(2).remove(0, true), file(4)));

        assertThat(liveFiles(table)).containsExactly(file(3), file(4));
        assertRefused(change(OperationKind.REPLACE_TABLE, metadata()), "Cannot replace");
    }

    @ParameterizedTest
    @EnumSource
    void noKindWritesUnderAnUnknownFeatureOrTakesItAway(OperationKind kind) {
        TestingTables.commit(table, protocol("fromTheFuture"), metadata());

        assertRefused(change(kind, file(1)), "fromTheFuture");
        assertRefused(change(kind, protocol(), file(1)), "fromTheFuture");
        assertThatThrownBy(() -> writer.begin(snapshots.latest(table)).checkCanCommit(kind))
                .hasMessageContaining("fromTheFuture");
    }

    @Test
    void manifestsRuleOutDeletionVectors() {
        writer.create(table, WITH_VECTORS, metadata(), withVector(file(1), 1));
        assertRefused(change(OperationKind.SET_PROPERTIES, metadata(MANIFESTS, "true")), "first rewrite those files");

        writer.commit(
                table,
                change(
                        OperationKind.REPLACE_TABLE,
                        metadata(MANIFESTS, "true"),
                        withVector(file(1), 1).remove(0, true),
                        file(2)));
        assertRefused(
                change(
                        OperationKind.SET_PROPERTIES,
                        metadata(MANIFESTS, "true", "delta.enableDeletionVectors", "true")),
                "deletion vectors");
        assertRefused(change(OperationKind.RESTORE, metadata(), withVector(file(1), 1)), "deletion vectors");
    }

    @Test
    void manifestsRuleOutColumnMapping() {
        Metadata mapped = metadata("delta.columnMapping.mode", "name")
                .withSchema(new DeltaStruct(List.of(new DeltaField("id", DeltaPrimitive.LONG)
                        .withMetadata(DeltaField.ID, IntNode.valueOf(1))
                        .withText(DeltaField.PHYSICAL_NAME, Optional.of("id")))));
        Protocol protocol = new Protocol(2, 5, Set.of(), Set.of());
        Metadata both = mapped.withProperties(Map.of(MANIFESTS, "true"));
        writer.create(table, protocol, mapped);
        assertRefused(change(OperationKind.SET_PROPERTIES, both), "column mapping");

        // Spark allows the pair, and then fails after each write.
        TestingTables.commit(table, both);
        assertRefused(write(file(1)), "column mapping");
        writer.commit(table, change(OperationKind.VACUUM_START));
        writer.commit(table, change(OperationKind.UNSET_PROPERTIES, mapped));
        assertThat(writer.commit(table, write(file(1)))).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource({
        "RESTORE, , true",
        "RESTORE, false, true",
        "CLONE, , true",
        "REPLACE_TABLE, , true",
        "REPLACE_TABLE, false, false",
        "UNSET_PROPERTIES, , false"
    })
    void onlyAStatementThatNamesTheManifestsEndsThem(OperationKind kind, String value, boolean kept) {
        writer.create(table, protocol(), metadata(MANIFESTS, "true"));
        writer.commit(table, change(kind, value == null ? metadata() : metadata(MANIFESTS, value)));

        assertThat(snapshots.latest(table).header().configuration().isEnabled(MANIFESTS))
                .isEqualTo(kept);
    }
}
