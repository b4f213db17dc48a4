package dev.sluice.producttests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.io.Closer;
import dev.sluice.producttests.services.HiveMetastoreServer;
import dev.sluice.producttests.services.MotoServer;
import dev.sluice.server.BuildOutput;
import dev.sluice.server.S3Server;
import dev.sluice.server.TrinoProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tables pass between Sluice and the peer, Trino 476's built-in connector, whose catalog files differ only in
 * {@code connector.name}. Logs and tables stay in {@code target/peer-*}.
 */
@Tag("services")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestPeerHandover {
    /** The columns that follow from a row's id. The peer writes only ASCII partition values. */
    private static final String DERIVED = """
            CASE id % 3 WHEN 0 THEN VARCHAR 'a b/c' WHEN 1 THEN 'e=%:' END,
            TIMESTAMP '2024-01-01 00:00:00.123 UTC' + id * INTERVAL '1' DAY,
            CAST(id * 1.25 AS decimal(30, 2)),
            id % 2,
            ARRAY[id, NULL],
            CAST(ROW(CAST(id AS varchar)) AS ROW(city varchar))""";

    private static final String DERIVED_NAMES = "region, seen, weight, half, tags, address";
    private static final int FIRST_ROWS = 30;

    private final Closer servers = Closer.create();
    private S3Server s3;
    private Sql sluice;
    private Sql peer;

    enum Layout {
        /** The peer's {@code table_changes} does not decode paths, so these partition values need no escapes. */
        CHANGE_FEED("partitioned_by = ARRAY['half'], change_data_feed_enabled = true, checkpoint_interval = 3"),
        MAPPED_BY_NAME("partitioned_by = ARRAY['region'], column_mapping_mode = 'name', checkpoint_interval = 3"),
        MAPPED_BY_ID("column_mapping_mode = 'id'"),
        /** The peer's own checkpoints and optimize can lose rows of such a table, and its vacuum refuses it. */
        DELETION_VECTORS("deletion_vectors_enabled = true, checkpoint_interval = 100");

        private final String properties;

        Layout(String properties) {
            this.properties = properties;
        }
    }

    @BeforeAll
    void start() throws IOException, InterruptedException {
        Path peerHome = fetchPeer();
        Path directory = Files.createTempDirectory(BuildOutput.projectRoot().resolve("product-tests/target"), "peer-");
        s3 = S3Server.start(directory.resolve("s3"));
        servers.register(s3::close);
        HiveMetastoreServer hive = new HiveMetastoreServer(
                directory.resolve("hive"), s3, s3.location("hive"), HiveMetastoreServer.ManagedTables.STAY_MANAGED);
        servers.register(hive::close);
        MotoServer glue = new MotoServer(directory.resolve("moto.log"));
        servers.register(glue::close);
        Map<String, Map<String, String>> metastores = Map.of(
                "file",
                        Map.of(
                                "hive.metastore",
                                "file",
                                "hive.metastore.catalog.dir",
                                s3.location("metastore"),
                                "hive.metastore.version-compatibility",
                                "UNSAFE_ASSUME_COMPATIBILITY",
                                "hive.metastore.disable-location-checks",
                                "true"),
                "thrift", hive.catalogProperties(),
                "glue", glue.catalogProperties(s3.location("glue")));

        TrinoProcess theirs = withCatalogs(TrinoProcess.builder(directory.resolve("peer")), "delta_lake", metastores)
                .distribution(peerHome)
                .launch();
        servers.register(theirs::close);
        Nodes ours = Nodes.start(directory, 1, node -> withCatalogs(node, "sluice", metastores));
        servers.register(ours::close);
        theirs.awaitReady();
        sluice = new Sql(ours.coordinator());
        peer = new Sql(theirs);
    }

    private TrinoProcess.Builder withCatalogs(
            TrinoProcess.Builder node, String connector, Map<String, Map<String, String>> metastores) {
        metastores.forEach((name, metastore) -> {
            Map<String, String> catalog = new HashMap<>(s3.catalogProperties());
            catalog.putAll(metastore);
            catalog.put("delta.enable-non-concurrent-writes", "true");
            catalog.put("delta.vacuum.min-retention", "0s");
            catalog.put("connector.name", connector);
            node.catalog(name, catalog);
        });
        return node;
    }

    @AfterAll
    void stop() throws IOException {
        servers.close();
    }

    @ParameterizedTest
    @CsvSource({
        "peer, CHANGE_FEED, file",
        "sluice, CHANGE_FEED, file",
        "peer, MAPPED_BY_NAME, thrift",
        "sluice, MAPPED_BY_NAME, thrift",
        "peer, MAPPED_BY_ID, glue",
        "sluice, MAPPED_BY_ID, glue",
        "peer, DELETION_VECTORS, file",
        "sluice, DELETION_VECTORS, file"
    })
    void oneCreatesAndTheOtherTakesOver(String creatorName, Layout layout, String catalog) {
        Sql creator = creatorName.equals("peer") ? peer : sluice;
        Sql other = creatorName.equals("peer") ? sluice : peer;
        SoftAssertions.assertSoftly(softly -> {
            Table table = new Table(catalog, (creatorName + "_" + layout).toLowerCase(Locale.ROOT), layout, softly);
            table.create(creator);
            table.checkRows(other, "as created");
            table.checkDescription(other, "by its creator");
            table.checkStatistics(other, FIRST_ROWS);

            table.changeRows(other, creator);
            table.checkRows(creator, "after both have written");
            table.checkRows(other, "after both have written");
            if (layout == Layout.CHANGE_FEED) {
                table.checkChanges();
            }

            table.alter(other);
            table.checkRows(creator, "after the other's ALTER");
            table.check(creator, "SELECT count(note) FROM $.t", List.of(List.of(0L)));
            table.checkDescription(creator, "by the other");
            table.run(other, "ANALYZE $.t WITH (mode = 'full_refresh')");
            table.checkStatistics(creator, table.prices.size());

            table.optimizeInTurn();
            table.drop(other, creator);
        });
    }

    private static Path fetchPeer() throws IOException, InterruptedException {
        Process script = new ProcessBuilder(
                        BuildOutput.projectRoot().resolve("bin/fetch-peer").toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String home = new String(script.getInputStream().readAllBytes(), UTF_8).strip();
        assertThat(script.waitFor()).as("the status of bin/fetch-peer").isZero();
        return Path.of(home);
    }

    /** The table {@code t} and its view {@code v} in a schema of their own, which statements call {@code $}, in {@code $catalog}. */
    private final class Table {
        private final String catalog;
        private final String schema;
        private final Layout layout;
        private final SoftAssertions softly;
        private final SortedMap<Long, Long> prices = new TreeMap<>();
        private String price = "price";

        Table(String catalog, String schema, Layout layout, SoftAssertions softly) {
            this.catalog = catalog;
            this.schema = schema;
            this.layout = layout;
            this.softly = softly;
        }

        void create(Sql engine) {
            run(engine, "CREATE SCHEMA $ WITH (location = '%s')".formatted(s3.location(schema)));
            run(
                    engine,
                    "CREATE TABLE $.t (id, price, %s) COMMENT 'by its creator' WITH (%s) AS %s"
                            .formatted(DERIVED_NAMES, layout.properties, newRows(0, FIRST_ROWS)));
            run(engine, "COMMENT ON COLUMN $.t.id IS 'by its creator'");
            run(engine, "CREATE VIEW $.v COMMENT 'by its creator' AS SELECT id, region FROM $.t");
        }

        void changeRows(Sql first, Sql second) {
            insert(first, FIRST_ROWS, 42);
            run(first, "UPDATE $.t SET price = price + 100 WHERE id % 5 = 0");
            prices.replaceAll((id, old) -> id % 5 == 0 ? old + 100 : old);
            run(second, "DELETE FROM $.t WHERE id % 7 = 1");
            prices.keySet().removeIf(id -> id % 7 == 1);
            run(first, """
                    MERGE INTO $.t t USING (SELECT id, id, %1$s FROM UNNEST(ARRAY[BIGINT '1', 2, 3]) u (id)) s (id, price, %2$s) ON t.id = s.id
                    WHEN MATCHED AND t.id = 2 THEN DELETE
                    WHEN MATCHED THEN UPDATE SET price = -3
                    WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.price, s.region, s.seen, s.weight, s.half, s.tags, s.address)""".formatted(DERIVED, DERIVED_NAMES));
            prices.remove(2L);
            prices.putAll(Map.of(1L, 1L, 3L, -3L));
        }

        void alter(Sql engine) {
            run(engine, "ALTER TABLE $.t ADD COLUMN note varchar");
            if (layout == Layout.MAPPED_BY_NAME || layout == Layout.MAPPED_BY_ID) {
                // The old name then comes back as another column, which must not show the old values.
                run(engine, "ALTER TABLE $.t DROP COLUMN note");
                run(engine, "ALTER TABLE $.t RENAME COLUMN price TO note");
                run(engine, "ALTER TABLE $.t RENAME COLUMN note TO cost");
                run(engine, "ALTER TABLE $.t ADD COLUMN note varchar");
                price = "cost";
            }
            run(engine, "COMMENT ON TABLE $.t IS 'by the other'");
            run(engine, "COMMENT ON COLUMN $.t.id IS 'by the other'");
            run(engine, "COMMENT ON VIEW $.v IS 'by the other'");
        }

        /** The peer knows nothing of the indexes, so they must not hide its files. */
        void optimizeInTurn() {
            run(
                    sluice,
                    "ALTER TABLE $.t SET PROPERTIES bloom_filter_columns = ARRAY['id'], indexed_columns = ARRAY['weight']");
            run(sluice, "ALTER TABLE $.t EXECUTE build_index");
            run(sluice, "ALTER TABLE $.t EXECUTE optimize(zorder_by => ARRAY['id', 'seen'])");
            run(sluice, "CALL $catalog.system.checkpoint('%s', 't')".formatted(schema));
            run(sluice, "CALL $catalog.system.vacuum('%s', 't', '0s')".formatted(schema));
            run(peer, "CALL $catalog.system.flush_metadata_cache()");
            checkRows(peer, "from Sluice's checkpoint, after its optimize and vacuum");

            insert(peer, 50, 56);
            run(peer, "DELETE FROM $.t WHERE id = 4");
            prices.remove(4L);
            if (layout != Layout.DELETION_VECTORS) {
                run(peer, "ALTER TABLE $.t EXECUTE optimize");
                run(peer, "CALL $catalog.system.vacuum('%s', 't', '0s')".formatted(schema));
            }
            run(sluice, "CALL $catalog.system.flush_metadata_cache()");
            checkRows(sluice, "after the peer's turn");
            for (Sql engine : List.of(sluice, peer)) {
                check(
                        engine,
                        "SELECT id FROM $.t WHERE id IN (3, 4, 51) AND weight > 1 ORDER BY id",
                        List.of(List.of(3L), List.of(51L)));
            }
        }

        void drop(Sql engine, Sql witness) {
            run(engine, "DROP VIEW $.v");
            run(engine, "DROP TABLE $.t");
            if (engine.equals(sluice)) {
                run(engine, "CALL $catalog.system.purge_dropped_tables('%s', 't')".formatted(schema));
            }
            check(witness, "SHOW TABLES FROM $", List.of());
            softly.assertThatCode(() -> {
                        Path folder = s3.bucketDirectory().resolve(schema);
                        try (Stream<Path> files = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
                            assertThat(files.filter(Files::isRegularFile)).isEmpty();
                        }
                    })
                    .as("the files of a dropped table")
                    .doesNotThrowAnyException();
            run(engine, "DROP SCHEMA $");
            check(witness, "SHOW SCHEMAS FROM $catalog LIKE '%s'".formatted(schema), List.of());
        }

        void checkRows(Sql engine, String moment) {
            check(
                    engine,
                    "SELECT id, %s, ROW(%s) IS NOT DISTINCT FROM ROW(%s) FROM $.t ORDER BY id -- %s"
                            .formatted(price, DERIVED_NAMES, DERIVED, moment),
                    prices.entrySet().stream()
                            .map(row -> List.of(row.getKey(), row.getValue(), true))
                            .toList());
        }

        void checkDescription(Sql engine, String comment) {
            check(
                    engine,
                    "SELECT table_name, comment FROM system.metadata.table_comments WHERE catalog_name = '$catalog' AND schema_name = '%s' ORDER BY 1"
                            .formatted(schema),
                    List.of(List.of("t", comment), List.of("v", comment)));
            check(
                    engine,
                    "SELECT comment FROM $catalog.information_schema.columns WHERE table_schema = '%s' AND table_name = 't' AND column_name = 'id'"
                            .formatted(schema),
                    List.of(List.of(comment)));
            check(
                    engine,
                    "SELECT count(*) FROM $.v WHERE region IS NULL",
                    List.of(List.of(
                            prices.keySet().stream().filter(id -> id % 3 == 2).count())));
        }

        /** Distinct values are not in the log, so these come from the file that the other engine wrote. */
        void checkStatistics(Sql engine, int distinctIds) {
            run(engine, "CALL $catalog.system.flush_metadata_cache()");
            softly.assertThatCode(() -> assertThat(engine.rows(expand("SHOW STATS FOR $.t")))
                            .filteredOn(row -> "id".equals(row.getFirst()))
                            .singleElement()
                            .satisfies(row -> assertThat((Double) row.get(2)).isCloseTo(distinctIds, within(1.0))))
                    .as("the statistics in %s", name(engine))
                    .doesNotThrowAnyException();
        }

        void checkChanges() {
            for (Sql engine : List.of(sluice, peer)) {
                check(
                        engine,
                        "SELECT _change_type, count(*), sum(price) FROM TABLE($catalog.system.table_changes('%s', 't', 0)) GROUP BY 1 ORDER BY 1"
                                .formatted(schema),
                        List.of(
                                List.of("delete", 7L, 213L),
                                List.of("insert", 13L, 427L),
                                List.of("update_postimage", 10L, 1077L),
                                List.of("update_preimage", 10L, 183L)));
            }
        }

        void run(Sql engine, String statement) {
            softly.assertThatCode(() -> engine.update(expand(statement)))
                    .as(name(engine))
                    .doesNotThrowAnyException();
        }

        private void insert(Sql engine, long from, long until) {
            run(engine, "INSERT INTO $.t (id, %s, %s) %s".formatted(price, DERIVED_NAMES, newRows(from, until)));
        }

        private String newRows(long from, long until) {
            LongStream.range(from, until).forEach(id -> prices.put(id, id));
            return "SELECT id, id, %s FROM UNNEST(sequence(%s, %s)) u (id)".formatted(DERIVED, from, until - 1);
        }

        void check(Sql engine, String query, List<?> expected) {
            softly.assertThatCode(() -> assertThat(engine.rows(expand(query))).isEqualTo(expected))
                    .as("%s: %s", name(engine), query)
                    .doesNotThrowAnyException();
        }

        private String expand(String statement) {
            return statement.replace("$catalog", catalog).replace("$", catalog + "." + schema);
        }

        private String name(Sql engine) {
            return engine.equals(peer) ? "the peer" : "Sluice";
        }
    }
}
