package dev.sluice.optimizeprocedure.restore;

import static dev.sluice.log.features.TableConfiguration.ROW_TRACKING;
import static dev.sluice.optimizeprocedure.origin.CloneMode.DEEP;
import static dev.sluice.optimizeprocedure.origin.CloneMode.SHALLOW;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.google.common.collect.Iterables;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.transaction.RowIds;
import dev.sluice.optimizeprocedure.testing.MemoryLake;
import dev.sluice.optimizeprocedure.testing.MemoryTable;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No restore and no replacing clone lets a table give out an identity value or a row id twice. */
final class TestCounters {
    private static final String MARK = "delta.identity.highWaterMark";
    private static final DeltaStruct PLAIN = new DeltaStruct(List.of(new DeltaField("y", DeltaPrimitive.STRING)));

    private final MemoryLake lake = new MemoryLake();
    private final MemoryTable table = lake.table("t");
    private final MemoryTable source = lake.table("source");

    private static DeltaField identity(long start, long step) {
        return new DeltaField("id", DeltaPrimitive.LONG)
                .withMetadata(DeltaField.IDENTITY_START, LongNode.valueOf(start))
                .withMetadata("delta.identity.step", LongNode.valueOf(step))
                .withMetadata("delta.identity.allowExplicitInsert", BooleanNode.FALSE)
                .withText(DeltaField.PHYSICAL_NAME, Optional.of("col-1"));
    }

    private static long count(MemoryTable table, DeltaField column, long mark) {
        return table.define(new DeltaStruct(List.of(column.withMetadata(MARK, LongNode.valueOf(mark)))), List.of());
    }

    private Optional<Long> mark() {
        return Optional.ofNullable(table.header()
                        .schema()
                        .struct()
                        .fields()
                        .getFirst()
                        .metadata()
                        .get(MARK))
                .map(JsonNode::asLong);
    }

    @Test
    void aCloneKeepsTheMarkOfARenamedColumnUntilItsSourcePassesIt() {
        count(source, identity(1, 1), 2);
        count(table, identity(1, 1).withName("renamed"), 5);

        table.cloneFrom(source.latest(), SHALLOW);
        table.cloneFrom(source.latest(), SHALLOW);
        assertThat(table.latest().version()).isOne();
        assertThat(mark()).contains(5L);

        count(source, identity(1, 1), 10);
        table.cloneFrom(source.latest(), SHALLOW);
        assertThat(mark()).contains(10L);
    }

    /** The target has given out 10 to 14. */
    @ParameterizedTest
    @CsvSource({"1, 5, 16", "0, 7, 21", "100, 1, 100", "20, -3, 8", "5, -1, 5"})
    void anotherTablesSequenceGoesOnPastTheValuesOfTheTarget(long start, long step, long next) {
        source.define(new DeltaStruct(List.of(identity(start, step))), List.of());
        count(table, identity(10, 1), 14);

        table.cloneFrom(source.latest(), DEEP);
        assertThat(mark().map(mark -> mark + step).orElse(start)).isEqualTo(next);
    }

    @Test
    void aMarkOutlivesVersionsWithoutItsColumn() {
        count(table, identity(-1, -1), -2);
        source.cloneFrom(table.latest(), DEEP);
        count(table, identity(-1, -1), -5);
        table.define(PLAIN, List.of());

        table.restore(0);
        assertThat(mark()).contains(-5L);

        table.define(PLAIN, List.of());
        table.cloneFrom(source.latest(), DEEP);
        assertThat(mark()).contains(-5L);
    }

    @Test
    void aCheckpointStandsForCommitsThatWereCleanedUp() {
        count(source, identity(1, 1), 2);
        count(table, identity(1, 1), 5);
        table.commit();
        table.cleanUpLog();
        table.define(PLAIN, List.of());

        table.cloneFrom(source.latest(), DEEP);
        assertThat(mark()).contains(5L);
    }

    @Test
    void aRestorePassesValuesFromBeforeAnotherEngineRestartedTheCount() {
        for (long mark : List.of(2, 5, 1)) {
            count(table, identity(1, 1), mark);
        }
        table.restore(0);
        assertThat(mark()).contains(5L);
    }

    private static void track(MemoryTable table, String file, long firstId) {
        long version = table.define(PLAIN, List.of(), ROW_TRACKING, "true");
        table.commit(table.write(file).withRowIds(firstId, version + 1), RowIds.domain(firstId + 1));
    }

    private long onlyRowId() {
        return Iterables.getOnlyElement(table.live()).baseRowId().orElseThrow();
    }

    @Test
    void rowIdsGoOnThroughReplacementsAndRestores() {
        track(table, "first", 0);
        track(table, "second", 2);
        track(source, "theirs", 0);

        table.cloneFrom(source.latest(), DEEP);
        assertThat(onlyRowId()).isEqualTo(4);
        table.restore(1);
        assertThat(onlyRowId()).isZero();
        assertThat(RowIds.highWaterMark(table.header())).isEqualTo(5);
    }

    @Test
    void aFileFromBeforeRowTrackingGetsFreshIds() {
        table.define(PLAIN, List.of());
        table.add("untracked");
        track(table, "tracked", 0);

        table.restore(1);
        assertThat(onlyRowId()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void rowIdsGoOnAfterAnotherEngineDroppedTheirMark(boolean byRestore) {
        track(table, "first", 0);
        track(table, "second", 2);
        table.commit(new DomainMetadata(RowIds.DOMAIN, "{}", true));
        track(source, "theirs", 0);

        if (byRestore) {
            table.restore(1);
        } else {
            table.cloneFrom(source.latest(), DEEP);
        }
        assertThat(onlyRowId()).isEqualTo(byRestore ? 0 : 4);
        assertThat(RowIds.highWaterMark(table.header())).isEqualTo(byRestore ? 3 : 5);
    }
}
