package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engine;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.table.PartitionedTable;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The Delta Lake paper's test of many partitions: how planning and memory grow from a thousand to a million. */
public final class PartitionsWorkload implements Workload {
    private static final int FEWEST = 1_000;
    private static final int WARM_UP_PARTITIONS = 2_000;
    private static final Duration WARM_UP = Duration.ofSeconds(10);
    private static final int ROUNDS = 3;
    private static final String FLUSH = "CALL system.flush_metadata_cache()";

    @Override
    public String name() {
        return "partitions";
    }

    @Override
    public String description() {
        return "a sum over one partition, in tables of ever more partitions";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        PartitionedTable warmUp = PartitionedTable.open(options.tables(), WARM_UP_PARTITIONS);
        List<PartitionedTable> tables = new ArrayList<>();
        for (long count = FEWEST; count <= Math.max(FEWEST, options.wideFiles()); count *= 10) {
            tables.add(PartitionedTable.open(options.tables(), (int) count));
        }
        try (Engines engines = Engines.start(options, Map.of())) {
            engines.peer().createCatalog("tuned", TunedWideWorkload.HOLD_FILES, Map.of());
            try (Client sluice = engines.sluice().connect();
                    Client peer = engines.peer().connect();
                    Client tunedPeer = engines.peer().connect("tuned")) {
                Query smallSum = register(warmUp, sluice, peer, tunedPeer);
                for (Client client : List.of(sluice, peer, tunedPeer)) {
                    warmUp(client, smallSum);
                }
                for (PartitionedTable table : tables) {
                    measure(engines, report, table, sluice, peer, tunedPeer);
                }
            }
            engines.reportControl(report);
        }
    }

    @Override
    public void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        List<Client> both = builds.connect("lake", Map.of(), Map.of());
        for (long count = FEWEST; count <= Math.max(FEWEST, options.wideFiles()); count *= 10) {
            String size = String.format(Locale.ROOT, "%,d partitions: ", count);
            Query sum = register(PartitionedTable.open(options.tables(), (int) count), both.getFirst(), both.getLast());
            builds.compare(
                    report, size + "first query", WARM_UP.dividedBy(4), both, (client, _) -> client.queryFlushed(sum));
            builds.compare(report, size + "the same again", Duration.ZERO, both, (client, _) -> client.query(sum));
        }
    }

    private static void measure(
            Engines engines, Report report, PartitionedTable table, Client sluice, Client peer, Client tunedPeer)
            throws IOException, SQLException {
        String size = String.format(Locale.ROOT, "%,d partitions: ", table.partitions());
        Query sum = register(table, sluice, peer, tunedPeer);
        long ourHeap = engines.sluice().retainedHeap();
        long theirHeap = engines.peer().retainedHeap();
        List<Series> first = engines.measure(size + "first query", 1, _ -> sum, sluice, peer);
        report.comparison(size + "first query", first.get(0), first.get(1));
        List<Series> again = engines.measure(size + "again", ROUNDS, _ -> sum, sluice, peer);
        report.comparison(size + "the same again", again.get(0), again.get(1));
        report.figure(
                size + "heap retained", heapAdded(engines.sluice(), ourHeap), heapAdded(engines.peer(), theirHeap));

        // Last, so that what it holds is not in the default peer's heap.
        tunedPeer.query(sum);
        List<Series> held = engines.measure(size + "again, tuned", ROUNDS, _ -> sum, sluice, tunedPeer);
        report.comparison(size + "again; the peer holds its files", held.get(0), held.get(1));
        report.figure(size + "heap of the peer that holds them", "", heapAdded(engines.peer(), theirHeap));
    }

    /** Every run loads the log, or the first queries would time code that has never run. */
    private static void warmUp(Client client, Query sum) throws SQLException {
        Report.progress("Warming up for " + WARM_UP.toSeconds() + " s");
        for (double seconds = 0; seconds < WARM_UP.toSeconds(); ) {
            seconds += client.queryFlushed(sum).seconds();
        }
    }

    /** Leaves no table loaded. The query finds no row unless it has read the whole partition. */
    private static Query register(PartitionedTable table, Client... clients) throws SQLException {
        String name = "partitions_" + table.partitions();
        for (Client client : clients) {
            client.register(name, table.directory());
            client.execute(FLUSH);
        }
        return new Query(
                "SELECT sum(amount) FROM %s WHERE part = %s HAVING count(*) = %s"
                        .formatted(name, table.lookupPartition(), PartitionedTable.ROWS_PER_PARTITION),
                1);
    }

    private static String heapAdded(Engine engine, long before) throws IOException {
        return String.format(Locale.ROOT, "%.1f MB", (engine.retainedHeap() - before) / 1e6);
    }
}
