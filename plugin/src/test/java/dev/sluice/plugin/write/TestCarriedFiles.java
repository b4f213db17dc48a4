package dev.sluice.plugin.write;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.testing.assertions.Assert.assertEventually;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.VerifyException;
import dev.sluice.log.action.AddFile;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.ObjectStore;
import io.airlift.slice.Slice;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** Inserts into an object store, whose one small file the coordinator writes. */
final class TestCarriedFiles {
    private final ObjectStore store = new ObjectStore();
    private volatile ObjectStore.Network network = request -> request.send().call();
    private final Lake lake = Lake.create(Map.of(), _ -> store.through(request -> network.carry(request)));

    TestCarriedFiles() {
        lake.run(
                "CREATE TABLE t (p varchar, x varbinary) WITH (location = 'memory:///t', partitioned_by = ARRAY['p'])");
    }

    @Test
    void theFileIsWrittenBesideTheListingAndBeforeTheCommit() {
        Semaphore listings = new Semaphore(0);
        network = request -> {
            if (isData(request)) {
                assertThat(listings.tryAcquire(2, 1, MINUTES)).isTrue();
            } else if (request.isCommit()) {
                assertThat(store.dataFiles("memory:///t")).hasSize(1);
            } else if (request.method().equals("listFilesStartingFrom")) {
                listings.release();
            }
            return request.send().call();
        };
        lake.run("INSERT INTO t VALUES ('100% a:b' || chr(10), X'0A')");
        lake.assertRows("SELECT length(p), x FROM t", "VALUES (BIGINT '9', X'0A')");
    }

    @Test
    void aFileThatCannotBeWrittenIsNotCommitted() {
        network = request -> {
            if (isData(request)) {
                throw new IOException("The bucket is full");
            }
            return request.send().call();
        };
        lake.assertFails("INSERT INTO t VALUES ('a', X'01')", SLUICE_BAD_WRITE, "The bucket is full");
        assertThat(lake.count("SELECT count(*) FROM \"t$history\"")).isEqualTo(1);
    }

    @Test
    void largerAndFurtherFilesAreWrittenByTheirWorker() {
        Lake oneWriter = lake.withSystem("task_max_writer_count", "1");
        oneWriter.run("INSERT INTO t VALUES ('a', X'01'), ('b', X'02'), ('c', X'03')");
        oneWriter.run("INSERT INTO t SELECT 'd', sha512(to_big_endian_64(n)) FROM UNNEST(sequence(1, 1000)) AS s (n)");
        assertThat(store.dataFiles("memory:///t")).hasSize(4);
        assertThat(lake.count("SELECT count(DISTINCT x) FROM t")).isEqualTo(1003);
    }

    @Test
    void aTransactionReadsAndCommitsOrDiscardsThem() {
        Lake kept = lake.begin();
        kept.run("INSERT INTO t VALUES ('a', X'01')");
        kept.run("INSERT INTO t SELECT 'b', x FROM t");
        kept.run("COMMIT");
        Lake undone = lake.begin();
        undone.run("INSERT INTO t VALUES ('c', X'03')");
        undone.run("ROLLBACK");
        lake.assertRows("SELECT x FROM t", "VALUES X'01', X'01'");
        assertEventually(() -> assertThat(store.dataFiles("memory:///t")).hasSize(2));
    }

    @Test
    void anOverwriteWritesItsFile() {
        lake.run("INSERT INTO t VALUES ('a', X'01')");
        lake.with("insert_existing_partitions_behavior", "OVERWRITE").run("INSERT INTO t VALUES ('a', X'02')");
        lake.assertRows("SELECT x FROM t", "VALUES X'02'");
    }

    @Test
    void aStepThatWritesNoFilesRefusesACarriedOne() {
        AddFile file = AddFile.written("f.parquet", Map.of(), 1, 0, "{}");
        List<Slice> fragments = List.of(Fragments.encode(file, utf8Slice("x")));
        assertThatThrownBy(() -> Fragments.decode(fragments)).isInstanceOf(VerifyException.class);
    }

    private static boolean isData(ObjectStore.Request request) {
        return request.method().equals("create")
                && request.location().fileName().endsWith(".sealed.parquet");
    }
}
