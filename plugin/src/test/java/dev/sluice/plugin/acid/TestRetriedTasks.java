package dev.sluice.plugin.acid;

import static io.airlift.configuration.ConfigBinder.configBinder;
import static io.trino.testing.assertions.Assert.assertEventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.inject.Scopes;
import com.google.inject.multibindings.OptionalBinder;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.transaction.CommitLoop;
import dev.sluice.plugin.SluiceConnectorFactory;
import dev.sluice.plugin.testing.Cluster;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.ObjectStore;
import dev.sluice.plugin.testing.PlainFiles;
import io.trino.Session;
import io.trino.execution.FailureInjector;
import io.trino.execution.TestingFailureInjectionConfig;
import io.trino.execution.TestingFailureInjector;
import io.trino.spi.ErrorType;
import io.trino.spi.Plugin;
import io.trino.spi.QueryId;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import io.trino.testing.AbstractTestQueryFramework;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Trino's own tests of the retry policies do not show. */
@Tag("slow")
final class TestRetriedTasks extends AbstractTestQueryFramework {
    private static final int WRITER_STAGE = 1;
    private static final String ROWS =
            "SELECT id, CAST(id % 3 AS int) AS p, to_hex(md5(to_utf8(CAST(id AS varchar)))) AS text, JSON '[1]' AS doc FROM UNNEST(sequence(0, 5999)) AS s (id)";

    @Override
    protected QueryRunner createQueryRunner() throws Exception {
        return Cluster.start(
                Cluster.spoolingBuilder()
                        .setExtraProperties(Map.of(
                                "retry-initial-delay",
                                "0s",
                                "fault-tolerant-execution-max-partition-count",
                                "3",
                                "fault-tolerant-execution-task-memory",
                                "256MB"))
                        .setAdditionalModule(binder -> {
                            configBinder(binder).bindConfig(TestingFailureInjectionConfig.class);
                            OptionalBinder.newOptionalBinder(binder, FailureInjector.class)
                                    .setBinding()
                                    .to(TestingFailureInjector.class)
                                    .in(Scopes.SINGLETON);
                        }),
                Map.of("delta.copy-into.allowed-locations", "file://" + landing()),
                List.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"NONE", "TASK", "QUERY"})
    void identityValuesStayUniqueOnSeveralWorkers(String policy) {
        String table = "numbered_" + policy;
        Log log = new Log(
                getDistributedQueryRunner().getCoordinator().getBaseDataDir().resolve(table));
        computeActual(
                "CREATE TABLE %s (id bigint, k bigint, v bigint) WITH (location = 'file://%s', deletion_vectors_enabled = true)"
                        .formatted(table, log.table()));
        ObjectNode metadata = log.action(0, "metaData");
        ObjectNode schema = Log.json(metadata.get("schemaString").asText());
        schema.withObject("/fields/0/metadata")
                .put("delta.identity.start", 1)
                .put("delta.identity.step", 1)
                .put("delta.identity.allowExplicitInsert", false);
        ObjectNode protocol = log.action(0, "protocol");
        protocol.withArrayProperty("writerFeatures").add("identityColumns");
        log.writeCommit(
                1,
                Log.line("metaData", metadata.put("schemaString", schema.toString())),
                Log.line("protocol", protocol));

        // TPC-H gives splits to every node.
        runFailingOnce(
                policy,
                "INSERT INTO %s (k, v) SELECT custkey, 0 FROM tpch.tiny.customer WHERE custkey %% 2 = 0"
                        .formatted(table));
        runFailingOnce(
                policy,
                "MERGE INTO %s USING tpch.tiny.customer ON k = custkey WHEN MATCHED AND k %% 4 = 0 THEN UPDATE SET v = v + 1 WHEN NOT MATCHED THEN INSERT (k, v) VALUES (custkey, 0)"
                        .formatted(table));
        runFailingOnce(policy, "INSERT INTO %s (k, v) SELECT -custkey, 0 FROM tpch.tiny.customer".formatted(table));
        assertThat(query("SELECT count(*), count(DISTINCT id), count(DISTINCT k), sum(v) FROM %s".formatted(table)))
                .matches("VALUES (BIGINT '3000', BIGINT '3000', BIGINT '3000', BIGINT '375')");
    }

    @ParameterizedTest
    @CsvSource({"TASK", "QUERY"})
    void optimizeLandsOnce(String policy) {
        String table = "optimized_" + policy;
        assertUpdate("CREATE TABLE %s AS SELECT orderkey, custkey FROM tpch.tiny.orders".formatted(table), 15_000);
        assertUpdate("INSERT INTO %s VALUES (0, 0)".formatted(table), 1);
        runFailingOnce(policy, "ALTER TABLE %s EXECUTE optimize".formatted(table));
        runFailingOnce(
                policy,
                "ALTER TABLE %s EXECUTE optimize(zorder_by => ARRAY['orderkey', 'custkey'], target_file_size => '5kB')"
                        .formatted(table));

        assertThat(query("TABLE " + table))
                .matches("SELECT orderkey, custkey FROM tpch.tiny.orders UNION ALL VALUES (0, 0)");
        assertThat(query("SELECT count(*) FROM \"%s$history\" WHERE operation = 'OPTIMIZE'".formatted(table)))
                .matches("VALUES BIGINT '2'");
    }

    @ParameterizedTest
    @CsvSource({"TASK", "QUERY"})
    void loadsIndexBuildsAndClonesLandOnce(String policy) {
        String table = "loaded_" + policy;
        Path folder = landing().resolve(table);
        for (int id = 1; id <= 3; id++) {
            PlainFiles.write(folder.resolve("f" + id), "optional int32 id;", PlainFiles.row(id));
        }
        computeActual("CREATE TABLE %s (id integer)".formatted(table));
        String load = "ALTER TABLE %s EXECUTE copy_into('file://%s')".formatted(table, folder);
        runFailingOnce(policy, load);
        computeActual(load);
        computeActual("ALTER TABLE %s SET PROPERTIES indexed_columns = ARRAY['id']".formatted(table));
        runFailingOnce(policy, "ALTER TABLE %s EXECUTE build_index".formatted(table));
        runFailingOnce(
                policy,
                "ALTER TABLE %1$s EXECUTE clone(target_schema => 'tpch', target_table => '%1$s_copy')"
                        .formatted(table));
        assertThat(query("TABLE %1$s UNION ALL TABLE %1$s_copy".formatted(table)))
                .matches("VALUES 1, 2, 3, 1, 2, 3");
        assertThat(query("SELECT indexed_files = total_files FROM \"%s$indexes\"".formatted(table)))
                .matches("VALUES true");
    }

    @ParameterizedTest
    @CsvSource({"TASK", "QUERY"})
    void textInSeveralSplitsLandsOnce(String policy) {
        String table = "text_" + policy;
        Path folder = landing().resolve(table);
        Log.write(
                folder.resolve("a.csv"),
                IntStream.range(0, 2000)
                        .mapToObj(id -> "%s,%s,%s,new\n".formatted(id, id % 3, id % 100 == 99 ? "bad" : "1"))
                        .collect(joining("", "id,p,n,extra\n", "")));
        computeActual("CREATE TABLE %s (id integer, p integer, n integer) WITH (partitioned_by = ARRAY['p'])"
                .formatted(table));
        Session splitting = Session.builder(getSession())
                .setCatalogSessionProperty("lake", "max_split_size", "2kB")
                .build();
        String load =
                "ALTER TABLE %s EXECUTE copy_into(location => 'file://%s', merge_schema => true, on_error => 'rescue')"
                        .formatted(table, folder);
        runFailingOnce(splitting, policy, load);
        Log.write(folder.resolve("a.csv"), Log.read(folder.resolve("a.csv")));
        computeActual(load);
        assertThat(query("SELECT count(*), count(DISTINCT id), count(extra), count(_rescued_data) FROM " + table))
                .matches("VALUES (BIGINT '2000', BIGINT '2000', BIGINT '2000', BIGINT '20')");
    }

    @ParameterizedTest
    @ValueSource(strings = {"NONE", "TASK", "QUERY"})
    void splitFilesAreChangedOnce(String policy) {
        Session session = Session.builder(getSession())
                .setSystemProperty("retry_policy", policy)
                .setSystemProperty("task_max_writer_count", "2")
                .setSystemProperty("fault_tolerant_execution_max_partition_count", "4")
                .setSystemProperty("fault_tolerant_execution_min_partition_count", "4")
                .setSystemProperty("fault_tolerant_execution_min_partition_count_for_write", "4")
                .setCatalogSessionProperty("lake", "parquet_writer_row_group_size", "16kB")
                .setCatalogSessionProperty("lake", "parquet_writer_batch_size", "200")
                .setCatalogSessionProperty("lake", "max_split_size", "10kB")
                .build();
        changeSplitFiles(session, false);
        changeSplitFiles(session, true);
    }

    private void changeSplitFiles(Session session, boolean vectors) {
        QueryRunner trino = getQueryRunner();
        trino.execute(
                session,
                "CREATE TABLE t WITH (column_mapping_mode = 'none', deletion_vectors_enabled = %s, partitioned_by = ARRAY[%s]) AS %s"
                        .formatted(vectors, vectors ? "'p'" : "", ROWS));
        trino.execute(session, "DELETE FROM t WHERE id % 100 = 0");
        trino.execute(session, """
                MERGE INTO t USING UNNEST(sequence(0, 5999, 50)) AS s (id) ON t.id = s.id
                WHEN MATCHED THEN UPDATE SET p = 7 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 8, NULL, JSON '[1]')""");
        assertThat(trino.execute(session, "SELECT count_if(random() >= 0) FROM t")
                        .getOnlyValue())
                .isEqualTo(6000L);
        assertThat(trino.execute(session, """
                SELECT id, p, text, json_format(doc) FROM t EXCEPT ALL
                SELECT id, CASE id %% 100 WHEN 0 THEN 8 WHEN 50 THEN 7 ELSE p END, if(id %% 100 <> 0, text), json_format(doc)
                FROM (%s)""".formatted(ROWS)).getMaterializedRows())
                .isEmpty();
        trino.execute(session, "DROP TABLE t");
    }

    private static Path landing() {
        return Path.of("target", "landing").toAbsolutePath();
    }

    /** Under {@code TASK} Trino also retries the task that commits, and storage may be sound again by then. */
    @Test
    void aFailedCommitIsNotMadeAgain() {
        Session retrying = Session.builder(getSession())
                .setSystemProperty("retry_policy", "TASK")
                .build();
        ObjectStore store = new ObjectStore();
        AtomicReference<ObjectStore.Network> network =
                new AtomicReference<>(request -> request.send().call());
        createCatalog(
                "faulty",
                new SluiceConnectorFactory(
                        _ -> store.through(request -> network.get().carry(request))));
        computeActual("CREATE SCHEMA faulty.s");
        computeActual("CREATE TABLE faulty.s.t (v) WITH (location = 'memory:///t') AS VALUES 1");

        // The insert fails for certain and removes its files, which a second attempt would then commit.
        // The coordinator writes the file of the first, and the writers those of the second.
        for (String rows : List.of(
                "VALUES 5", "SELECT from_big_endian_32(substr(md5(to_utf8(comment)), 1, 4)) FROM tpch.tiny.lineitem")) {
            AtomicInteger listings = new AtomicInteger();
            network.set(request -> {
                if (request.isListingOfCommit() && listings.getAndIncrement() == 0) {
                    throw new IOException("listing lost");
                }
                return request.send().call();
            });
            assertQueryFails(retrying, "INSERT INTO faulty.s.t " + rows, ".*listing lost.*");
            assertThat(listings).hasValue(1);
            assertThat(query("TABLE faulty.s.t")).matches("VALUES 1");
            assertEventually(() -> assertThat(store.dataFiles("memory:///t")).hasSize(1));
        }

        // The update lands unnoticed. A second attempt would conflict with it, and remove the files that it committed.
        AtomicInteger attempts = new AtomicInteger();
        network.set(request -> {
            if (request.isCommit() && attempts.getAndIncrement() == 0) {
                request.send().call();
            }
            if (attempts.get() > 0 && request.location().path().endsWith(LogFile.commitName(1))) {
                if (attempts.get() == 7 && !request.isCommit()) {
                    network.set(later -> later.send().call());
                }
                throw new IOException("unreachable");
            }
            return request.send().call();
        });
        assertQueryFails(retrying, "UPDATE faulty.s.t SET v = v + 1", ".*Storage did not say whether.*");
        assertThat(query("TABLE faulty.s.t")).matches("VALUES 2");

        // A delete of whole files has no finishing step. A second attempt would hide why the first has failed.
        network.set(request -> {
            if (request.isMadeBy(CommitLoop.class.getName())) {
                throw new IOException("store lost");
            }
            return request.send().call();
        });
        assertQueryFails(retrying, "DELETE FROM faulty.s.t", ".*store lost.*");
        assertThat(query("TABLE faulty.s.t")).matches("VALUES 2");
    }

    private void createCatalog(String name, ConnectorFactory sluice) {
        ConnectorFactory renamed = new ConnectorFactory() {
            @Override
            public String getName() {
                return name;
            }

            @Override
            public Connector create(String catalog, Map<String, String> properties, ConnectorContext context) {
                return sluice.create(catalog, properties, context);
            }
        };
        getQueryRunner().installPlugin(new Plugin() {
            @Override
            public Iterable<ConnectorFactory> getConnectorFactories() {
                return List.of(renamed);
            }
        });
        getQueryRunner()
                .createCatalog(
                        name,
                        name,
                        Map.of(
                                "hive.metastore", "file",
                                "hive.metastore.catalog.dir",
                                        "file://"
                                                + getDistributedQueryRunner()
                                                        .getCoordinator()
                                                        .getBaseDataDir()
                                                        .resolve(name),
                                "fs.local.enabled", "true",
                                "local.location", "/"));
    }

    private void runFailingOnce(String policy, String sql) {
        runFailingOnce(getSession(), policy, sql);
    }

    private void runFailingOnce(Session base, String policy, String sql) {
        if (policy.equals("NONE")) {
            computeActual(sql);
            return;
        }
        String token = UUID.randomUUID().toString();
        getQueryRunner()
                .injectTaskFailure(
                        token,
                        WRITER_STAGE,
                        0,
                        0,
                        FailureInjector.InjectedFailureType.TASK_FAILURE,
                        Optional.of(ErrorType.INTERNAL_ERROR));
        Session session = Session.builder(base)
                .setSystemProperty("retry_policy", policy)
                .setSystemProperty("task_max_writer_count", "2")
                .setTraceToken(Optional.of(token))
                .build();
        QueryId query = getQueryRunner().executeWithPlan(session, sql).queryId();
        assertThat(getQueryRunner()
                        .getCoordinator()
                        .getQueryManager()
                        .getFullQueryInfo(query)
                        .getQueryStats()
                        .getFailedTasks())
                .as(sql)
                .isPositive();
    }
}
