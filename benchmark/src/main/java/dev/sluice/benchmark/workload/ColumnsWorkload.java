package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Builds;
import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Engine;
import dev.sluice.benchmark.measure.Engines;
import dev.sluice.benchmark.measure.Folders;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Report;
import dev.sluice.benchmark.measure.Series;
import dev.sluice.benchmark.measure.Work;
import dev.sluice.benchmark.table.ListedTable;
import dev.sluice.server.S3Server;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What a BI tool does when it connects: it asks the JDBC driver for every column of a schema. */
public final class ColumnsWorkload implements Workload {
    private static final Duration LATENCY = Duration.ofMillis(20);
    private static final int TABLES = 1_000;
    /** Two builds need many runs to be told apart. */
    private static final int COMPARED_TABLES = 100;

    private static final int WARM_UP_TABLES = 30;
    private static final int WARM_UP_ROUNDS = 2;
    /** The peer then keeps each table's schema in its metastore entry, and only checks that it is current. */
    private static final Map<String, String> TUNING = Map.of("delta.metastore.store-table-metadata", "true");

    @Override
    public String name() {
        return "columns";
    }

    @Override
    public String description() {
        return "the columns of 1,000 tables through JDBC, on S3 with 20 ms a request";
    }

    @Override
    public void run(Options options, Report report) throws IOException, SQLException {
        Path log = ListedTable.open(options.tables());
        List<String> tables = names(TABLES);
        try (S3Server s3 = BucketCatalog.emptyStore(options, LATENCY);
                Engines engines = Engines.start(options, Map.of())) {
            for (String table : tables) {
                Folders.link(log, s3.bucketDirectory().resolve(table));
            }
            warmUp(engines, s3, tables.subList(0, WARM_UP_TABLES));
            try (Client sluice = open(engines.sluice(), "listed", Map.of(), s3, tables);
                    Client peer = open(engines.peer(), "listed", Map.of(), s3, tables);
                    Client tunedPeer = open(engines.peer(), "tuned", TUNING, s3, tables)) {
                List<Series> first = engines.measureWork("first", 1, _ -> listing(tables), sluice, tunedPeer);
                report.comparison("the first time; the peer stores schemas", first.get(0), first.get(1), 1);
                List<Series> again =
                        engines.measureWork("again", options.rounds(), _ -> listing(tables), sluice, tunedPeer);
                report.comparison("again; the peer stores schemas", again.get(0), again.get(1), 1);

                // By default the peer reads one log after another, which takes too long to repeat.
                compareOnce(engines, report, "the first time; both by default", first.getFirst(), peer, tables);
                compareOnce(engines, report, "again; both by default", again.getFirst(), peer, tables);
            }
            engines.reportControl(report);
        }
    }

    @Override
    public void compare(Options options, Builds builds, Report report) throws IOException, SQLException {
        Path log = ListedTable.open(options.tables());
        List<String> tables = names(COMPARED_TABLES);
        try (S3Server s3 = BucketCatalog.emptyStore(options, LATENCY)) {
            for (String table : tables) {
                Folders.link(log, s3.bucketDirectory().resolve(table));
            }
            List<Client> both = builds.connect(engine -> open(engine, "listed", Map.of(), s3, tables));
            builds.compare(report, "the first time", Duration.ofSeconds(10), both, (client, _) -> {
                client.flush();
                return listing(tables).action().perform(client);
            });
            builds.compare(
                    report,
                    "again",
                    Duration.ZERO,
                    both,
                    (client, _) -> listing(tables).action().perform(client));
        }
    }

    private static List<String> names(int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> "table_" + (TABLES + number))
                .toList();
    }

    /** In catalogs of its own, so that the timed ones know no table yet. */
    private static void warmUp(Engines engines, S3Server s3, List<String> tables) throws IOException, SQLException {
        try (Client sluice = open(engines.sluice(), "few", Map.of(), s3, tables);
                Client peer = open(engines.peer(), "few", Map.of(), s3, tables)) {
            for (int round = 0; round < WARM_UP_ROUNDS; round++) {
                sluice.flush();
                peer.flush();
                engines.measureWork("warming up", 1, _ -> listing(tables), sluice, peer);
            }
        }
    }

    private static Client open(
            Engine engine, String catalog, Map<String, String> settings, S3Server s3, List<String> tables)
            throws IOException, SQLException {
        Map<String, String> properties = new HashMap<>(s3.catalogProperties());
        properties.putAll(engine.listableMetastore(catalog));
        properties.putAll(settings);
        engine.createCatalog(catalog, properties, Map.of());
        String first = tables.getFirst();
        try (Client client = engine.connect(catalog)) {
            client.execute("CALL system.register_table('benchmark', '%s', '%s')".formatted(first, s3.location(first)));
        }
        engine.copyEntry(catalog, first, tables.subList(1, tables.size()));
        return engine.connect(catalog);
    }

    private static Work listing(List<String> tables) {
        return new Work("the listing of columns", client -> client.listColumns(tables.size() * ListedTable.COLUMNS));
    }

    private static void compareOnce(
            Engines engines, Report report, String work, Series sluice, Client peer, List<String> tables)
            throws SQLException {
        Series theirs = engines.measureWork(work, 1, _ -> listing(tables), peer).getFirst();
        sluice.runs().getFirst().checkSameAnswer(theirs.runs().getFirst(), work);
        report.comparison(work, sluice, theirs, 1);
    }
}
