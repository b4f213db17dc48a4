package dev.sluice.log.history;

import static dev.sluice.log.testing.TestingTables.commit;
import static dev.sluice.log.testing.TestingTables.metadata;
import static dev.sluice.log.testing.TestingTables.protocol;
import static dev.sluice.log.testing.TestingTables.snapshots;
import static dev.sluice.log.testing.TestingTables.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.table.TableLog;
import dev.sluice.log.testing.MemoryStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class TestCommitTimes {
    private static final long LATEST = 1100;

    private final MemoryStore store = new MemoryStore();
    private final List<Long> listedFrom = new ArrayList<>();
    private Snapshot latest;

    /** Versions 480 to 519 have the same file time, so all but the first of them are raised. */
    @BeforeEach
    void createTable() {
        DeltaTable table = store.table("t");
        commit(table, protocol(), metadata());
        for (long version = 1; version <= LATEST; version++) {
            store.clock().advance(Duration.ofSeconds(version > 480 && version < 520 ? 0 : 1));
            table.log().commit(version, text());
        }
        TableLog watched = Reflection.newProxy(TableLog.class, (_, method, arguments) -> {
            if (method.getName().equals("list")) {
                listedFrom.add((Long) arguments[0]);
            }
            return method.invoke(table.log(), arguments);
        });
        latest = snapshots().latest(new DeltaTable(watched, table.storage(), table.clock()));
        listedFrom.clear();
    }

    @Test
    void aFollowerListsOnlyThePartOfTheLogThatItsTimesDependOn() {
        CommitTimes whole = new CommitTimes(latest, 0);
        for (long from : List.of(510L, 520L, 1019L, LATEST)) {
            CommitTimes part = new CommitTimes(latest, from);
            part.commits()
                    .tailMap(from)
                    .values()
                    .forEach(commit -> assertThat(part.of(commit)).isEqualTo(whole.of(commit)));
        }
        assertThat(listedFrom).containsExactly(0L, 0L, 520L, 520L, 1020L);
    }

    @Test
    void theWholeLogIsListedAgainAfterAWhileOrOnceALandmarkHasChanged() {
        assertThat(new CommitTimes(latest, LATEST).commits()).containsKey(0L);
        store.clock().advance(Duration.ofMinutes(10));
        assertThat(new CommitTimes(latest, LATEST).commits()).containsKey(0L);
        assertThat(new CommitTimes(latest, LATEST).commits()).doesNotContainKey(0L);

        store.write(
                latest.table().logFile(LogFile.commitName(1020)), text().start().getBytes());
        CommitTimes times = new CommitTimes(latest, LATEST);
        assertThat(times.commits()).containsKey(0L);
        assertThat(times.of(times.commits().get(LATEST)))
                .isEqualTo(store.clock().millis() + LATEST - 1020);
    }
}
