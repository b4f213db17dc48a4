package dev.sluice.producttests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.producttests.StallingProxy.Lost;
import dev.sluice.server.BuildOutput;
import dev.sluice.server.S3Server;
import dev.sluice.server.TrinoProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Every procedure runs at once, each on two tables of its own, until it stands at its decisive request to S3. For one table
 * that request is lost, and for the other its reply. Then the server is killed.
 */
final class TestKilledProcedures {
    private static final Executor THREADS = task -> Thread.ofPlatform().daemon().start(task);
    private static final String COMMIT = "^PUT /lake/%s/_delta_log/\\d{20}\\.json ";
    private static final String CLONE =
            "target_schema => 's', target_table => '$t_new', location => 's3://lake/$t_new'";
    /** The template's version 0 has the ids 1 to 10, version 1 adds those to 20, and version 2 deletes 1. */
    private static final String ROWS = "19, 209";

    /**
     * In each text, {@code $t} is the table.
     *
     * @param request the one that stalls
     * @param result the relation that must have the rows in the end
     * @param proof a query that is true once the work is done
     * @param setUp the statements that follow the registration of the table
     */
    private record Case(
            String name,
            String statement,
            String request,
            String result,
            String rows,
            String proof,
            List<String> setUp) {
        Case(String name, String statement, String request, String result, String rows, String proof) {
            this(name, statement, request, result, rows, proof, List.of());
        }

        Case on(Lost lost) {
            String table = name + "_" + lost.ordinal();
            return new Case(
                    table,
                    statement.replace("$t", table),
                    request.replace("$t", table),
                    result.replace("$t", table),
                    rows,
                    proof.replace("$t", table),
                    setUp.stream().map(sql -> sql.replace("$t", table)).toList());
        }
    }

    private static final List<Case> CASES = List.of(
            execute("optimize", "optimize", ROWS, committedOnce("OPTIMIZE")),
            execute("maintain", "maintain", ROWS, committedOnce("OPTIMIZE")),
            execute("restore", "restore(version => 0)", "10, 55", committedOnce("RESTORE")),
            execute("load", "copy_into('s3://lake/plain')", "39, 419", committedOnce("COPY INTO")),
            new Case(
                    "zorder",
                    "ALTER TABLE $t EXECUTE optimize(zorder_by => ARRAY['id', 'v'])",
                    COMMIT.formatted("$t"),
                    "$t",
                    ROWS,
                    "SELECT count(*) = 2 FROM \"$t$files\""),
            new Case(
                    "vacuum",
                    "ALTER TABLE $t EXECUTE vacuum(retention => '0s')",
                    "<Key>$t/|^DELETE /lake/$t/p",
                    "$t",
                    ROWS,
                    "SELECT true"),
            new Case(
                    "refresh",
                    "ALTER TABLE $t EXECUTE clone(replace => true, " + CLONE + ")",
                    COMMIT.formatted("$t_new").replace("\\d{20}", "0{19}1"),
                    "$t_new",
                    ROWS,
                    "SELECT count(*) = 2 FROM \"$t_new$history\"",
                    List.of("ALTER TABLE $t EXECUTE clone(version => 0, " + CLONE + ")")),
            new Case(
                    "checkpoint",
                    "CALL system.checkpoint('s', '$t')",
                    "^PUT /lake/$t/_delta_log/\\d+\\.checkpoint",
                    "$t",
                    ROWS,
                    "SELECT log_tail = 0 FROM system.table_health WHERE table_name = '$t'"),
            new Case(
                    "copying",
                    "ALTER TABLE $t EXECUTE clone(" + CLONE + ")",
                    "^PUT /lake/$t_new/p(=|%3D)1/",
                    "$t_new",
                    ROWS,
                    "SELECT count(*) = 1 FROM \"$t_new$history\""),
            new Case(
                    "index",
                    "ALTER TABLE $t EXECUTE build_index",
                    "^PUT /lake/$t/_delta_log/_sluice/indexes/",
                    "$t",
                    ROWS,
                    "SELECT indexed_files = total_files FROM \"$t$indexes\"",
                    List.of("ALTER TABLE $t SET PROPERTIES bloom_filter_columns = ARRAY['id']")),
            new Case(
                    "schema",
                    "CALL system.clone_schema('$t', '$t_new')",
                    COMMIT.formatted("$t_new/b-\\w+"),
                    "(TABLE $t_new.a UNION ALL TABLE $t_new.b)",
                    "38, 418",
                    "SELECT count(*) = 2 FROM (TABLE $t_new.\"a$history\" UNION ALL TABLE $t_new.\"b$history\")",
                    List.of(
                            "CREATE SCHEMA $t",
                            "CREATE SCHEMA $t_new WITH (location = 's3://lake/$t_new')",
                            "CALL system.register_table('$t', 'a', 's3://lake/$t')",
                            "CALL system.register_table('$t', 'b', 's3://lake/$t')")),
            create("deep", "CALL system.clone('s', '$t', 's', '$t_new', 'deep', NULL, NULL, 's3://lake/$t_new')", ROWS),
            create("shallow", "ALTER TABLE $t EXECUTE clone(mode => 'shallow', " + CLONE + ")", ROWS),
            create("convert", "CALL system.convert_to_delta('s', '$t_new', 's3://lake/$t_new')", "20, 210"));

    private static Case execute(String name, String procedure, String rows, String proof) {
        return new Case(name, "ALTER TABLE $t EXECUTE " + procedure, COMMIT.formatted("$t"), "$t", rows, proof);
    }

    private static Case create(String name, String statement, String rows) {
        return new Case(
                name,
                statement,
                COMMIT.formatted("$t_new"),
                "$t_new",
                rows,
                "SELECT count(*) = 1 FROM \"$t_new$history\"");
    }

    private static String committedOnce(String operation) {
        return "SELECT count(*) = 1 FROM \"$t$history\" WHERE operation = '" + operation + "'";
    }

    @Test
    void nothingIsLostAndASecondRunCompletes() throws Exception {
        Path directory =
                Files.createTempDirectory(BuildOutput.projectRoot().resolve("product-tests/target"), "killed-");
        try (S3Server s3 = S3Server.start(directory.resolve("s3"));
                StallingProxy proxy = new StallingProxy(s3.endpoint());
                TrinoProcess server = start(directory, s3, proxy)) {
            Session sql = new Session(server);
            Path bucket = s3.bucketDirectory();
            List<Case> cases = new ArrayList<>();
            Map<String, CompletableFuture<?>> stalled = new HashMap<>();
            createTemplate(sql, bucket);
            for (Lost lost : Lost.values()) {
                for (Case template : CASES) {
                    Case test = template.on(lost);
                    copy(bucket.resolve("template"), bucket.resolve(test.name()), true);
                    cases.add(test);
                    stalled.put(test.name(), proxy.stall(test.request(), lost));
                }
                copy(bucket.resolve("plain"), bucket.resolve("convert_%s_new".formatted(lost.ordinal())), false);
                Files.writeString(
                        bucket.resolve("vacuum_%s/p=0/orphan.parquet".formatted(lost.ordinal())), "of a failed write");
            }
            inParallel(cases, test -> {
                sql.run("CALL system.register_table('s', '%1$s', 's3://lake/%1$s')".formatted(test.name()));
                test.setUp().forEach(sql::run);
            });

            List<CompletableFuture<?>> reached = new ArrayList<>();
            for (Case test : cases) {
                CompletableFuture<?> ended = CompletableFuture.supplyAsync(() -> sql.run(test.statement()), THREADS);
                reached.add(CompletableFuture.anyOf(stalled.get(test.name()), ended));
            }
            CompletableFuture.allOf(reached.toArray(CompletableFuture<?>[]::new))
                    .completeOnTimeout(null, 180, SECONDS)
                    .join();
            assertThat(stalled)
                    .allSatisfy((name, stall) -> assertThat(stall).as(name).isDone());
            server.kill();
            proxy.reset();
            server.restart();

            // Only a commit whose reply was lost has changed any rows.
            assertThat(totals(sql, cases, Case::name))
                    .containsExactlyInAnyOrderElementsOf(cases.stream()
                            .map(test -> test.name() + ", "
                                    + (test.name().endsWith("_1")
                                                    && test.result().equals(test.name())
                                            ? test.rows()
                                            : ROWS))
                            .toList());
            inParallel(cases, test -> sql.run(test.statement()));
            assertThat(totals(sql, cases, Case::result))
                    .containsExactlyInAnyOrderElementsOf(cases.stream()
                            .map(test -> test.name() + ", " + test.rows())
                            .toList());
            assertThat(sql.run(cases.stream()
                            .map(test -> "SELECT '%s', * FROM (%s)".formatted(test.name(), test.proof()))
                            .collect(joining(" UNION ALL "))))
                    .hasSameSizeAs(cases)
                    .allSatisfy(row -> assertThat(row).endsWith("true"));
            for (Lost lost : Lost.values()) {
                assertThat(bucket.resolve("vacuum_%s/p=0/orphan.parquet".formatted(lost.ordinal())))
                        .doesNotExist();
            }
            assertTheDocumentedCronLineWorks(server, sql, bucket);
        }
    }

    /** With every table of the test in the schema, and one that is broken. */
    private static void assertTheDocumentedCronLineWorks(TrinoProcess server, Session sql, Path bucket)
            throws Exception {
        Files.writeString(bucket.resolve("copying_0/_delta_log/00000000000000000003.json"), "{\"add\":");
        String command = Files.readAllLines(BuildOutput.projectRoot().resolve("docs/maintenance.md")).stream()
                .filter(line -> line.contains(" * * * * "))
                .findAny()
                .orElseThrow()
                .split(" ", 6)[5]
                .replace("/usr/local/bin/trino", "\"$0\" -jar \"$1\"")
                .replace("http://localhost:8080", server.uri().toString())
                .replace("'sales'", "'s'");
        Process cron = new ProcessBuilder(
                        "sh",
                        "-c",
                        command,
                        BuildOutput.jdkProgram("java").toString(),
                        BuildOutput.cliJar().toString())
                .redirectErrorStream(true)
                .start();
        assertThat(cron.inputReader(UTF_8).readAllAsString()).contains("Maintenance failed for 1 of", "s.copying_0");
        assertThat(cron.waitFor()).isEqualTo(1);
        assertThat(
                        sql.run(
                                "SELECT table_name FROM system.table_health WHERE schema_name = 's' AND (statement IS NOT NULL OR error IS NOT NULL)"))
                .containsExactly("copying_0");
    }

    private static TrinoProcess start(Path directory, S3Server s3, StallingProxy proxy) {
        Map<String, String> catalog = new HashMap<>(s3.catalogProperties());
        catalog.putAll(Map.of(
                "connector.name", "sluice",
                "s3.endpoint", proxy.endpoint().toString(),
                "fs.local.enabled", "true",
                "local.location", "/",
                "hive.metastore", "file",
                "hive.metastore.catalog.dir", "file://" + directory.resolve("metastore"),
                "delta.register-table-procedure.enabled", "true",
                "delta.vacuum.min-retention", "0s"));
        return TrinoProcess.builder(directory.resolve("server"))
                .plugin(BuildOutput.pluginZip())
                .catalog("lake", catalog)
                // Each stalled request holds a thread.
                .config("task.max-worker-threads", "64")
                .config("task.min-drivers", "128")
                .start();
    }

    private static void createTemplate(Session sql, Path bucket) throws IOException {
        String rows = "SELECT id, -id v, CAST(id %% 2 AS varchar) p FROM UNNEST(sequence(%s, %s)) u (id)";
        sql.run("CREATE SCHEMA s");
        sql.run(
                "CREATE TABLE template WITH (location = 's3://lake/template', partitioned_by = ARRAY['p'], deletion_vectors_enabled = true) AS "
                        + rows.formatted(1, 10));
        sql.run("INSERT INTO template " + rows.formatted(11, 20));
        copy(bucket.resolve("template"), bucket.resolve("plain"), false);
        sql.run("DELETE FROM template WHERE id = 1");
        // This waits for the files that follow a commit.
        sql.run("DROP TABLE template");
    }

    private static void copy(Path source, Path target, boolean withLog) throws IOException {
        try (Stream<Path> files = Files.walk(source).filter(Files::isRegularFile)) {
            for (Path file : files.filter(path -> withLog || !path.toString().contains("_delta_log"))
                    .toList()) {
                Path copy = target.resolve(source.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }

    /** For each case, its name and the count and sum of the ids in a relation. */
    private static List<String> totals(Session sql, List<Case> cases, Function<Case, String> relation) {
        return sql.run(cases.stream()
                .map(test -> "SELECT '%s' name, id FROM %s".formatted(test.name(), relation.apply(test)))
                .collect(joining(" UNION ALL ", "SELECT name, count(*), sum(id) FROM (", ") GROUP BY name")));
    }

    private static void inParallel(List<Case> cases, Consumer<Case> work) {
        cases.stream()
                .map(test -> CompletableFuture.runAsync(() -> work.accept(test), THREADS))
                .toList()
                .forEach(CompletableFuture::join);
    }

    /** Statements in the schema {@code lake.s}. A row is its values with commas between. */
    private record Session(TrinoProcess server) {
        List<String> run(String sql) {
            try (Connection connection = server.connect();
                    Statement statement = connection.createStatement()) {
                connection.setCatalog("lake");
                connection.setSchema("s");
                List<String> rows = new ArrayList<>();
                if (statement.execute(sql)) {
                    for (ResultSet result = statement.getResultSet(); result.next(); ) {
                        StringJoiner row = new StringJoiner(", ");
                        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                            row.add(result.getString(column));
                        }
                        rows.add(row.toString());
                    }
                }
                return rows;
            } catch (SQLException e) {
                throw new IllegalStateException(e.getMessage() + "\nin: " + sql, e);
            }
        }
    }
}
