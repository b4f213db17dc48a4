package dev.sluice.producttests;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.sluice.producttests.S3Relay.Fault;
import dev.sluice.producttests.SoakClient.Attempt;
import dev.sluice.server.BuildOutput;
import dev.sluice.server.S3Server;
import dev.sluice.server.TrinoProcess;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.junit.jupiter.InjectSoftAssertions;
import org.assertj.core.api.junit.jupiter.SoftAssertionsExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Writers, readers and maintenance on a coordinator and two workers, of which one is killed, while S3 fails 5% of
 * requests. {@code -Dsluice.soak.seconds} sets the length and {@code -Dsluice.soak.seed} the statements and faults; their
 * timing is the machine's. Logs and tables stay in {@code target/soak-*}.
 */
@Tag("slow")
@EnabledOnOs(value = OS.LINUX, disabledReason = "Open files are counted in /proc")
@ExtendWith(SoftAssertionsExtension.class)
final class TestSoak {
    private static final Duration LOAD = Duration.ofSeconds(Long.getLong("sluice.soak.seconds", 60));
    private static final long SEED = Long.getLong("sluice.soak.seed", 1);
    private static final int ROUNDS = 4;
    /** A slow machine gets more rounds, and longer ones, until it has done all that the soak must show. */
    private static final int MAX_ROUNDS = 2 * ROUNDS;

    private static final Duration OVERTIME = Duration.ofSeconds(90);
    private static final List<String> VERBS = List.of("INSERT", "UPDATE", "DELETE", "MERGE", "ALTER", "CALL");
    private static final int ROUND_OF_KILL = 2;
    private static final int WRITERS = 3;
    private static final int READERS = 2;
    private static final double FAULT_RATE = 0.05;
    private static final List<Fault> FAULTS =
            List.of(Fault.SLOW_DOWN, Fault.HANG_UP, Fault.ERROR_AFTER_EFFECT, Fault.HANG_UP_AFTER_EFFECT);
    private static final List<String> MAINTENANCE = List.of(
            "ALTER TABLE %s EXECUTE optimize",
            "CALL system.vacuum('soak', '%s')",
            "CALL system.checkpoint('soak', '%s')",
            "CALL system.maintain('soak', '%s')");
    /** Trino sends work to a dead worker until it has noticed. */
    private static final Duration TIME_TO_NOTICE = Duration.ofSeconds(30);

    private static final long HEAP_SLACK = 32L << 20;
    /** Pools of connections grow and shrink with the load. */
    private static final long OPEN_FILES_SLACK = 64;

    private static final Pattern CONNECTOR_THREAD = Pattern.compile("sluice.*|s3-.*|sdk-.*|idle-connection-reaper");

    private final Random seeds = new Random(SEED);
    private final Map<Fault, Long> faults = new ConcurrentHashMap<>();
    private final AtomicInteger maintenanceSteps = new AtomicInteger();

    @InjectSoftAssertions
    SoftAssertions softly;

    private SoakClient client;
    private List<SoakTable> tables;
    private volatile OptionalLong killed = OptionalLong.empty();

    private record Footprint(long heap, long openFiles) {
        static Footprint of(TrinoProcess node) throws IOException {
            long heap = node.retainedHeap();
            try (Stream<Path> files = Files.list(Path.of("/proc/" + node.pid() + "/fd"))) {
                return new Footprint(heap, files.count());
            }
        }
    }

    @Test
    void answersStayRightAndNodesStayLevel() throws Exception {
        Path directory = Files.createTempDirectory(BuildOutput.projectRoot().resolve("product-tests/target"), "soak-");
        try (S3Server s3 = S3Server.start(directory.resolve("s3"));
                S3Relay relay = new S3Relay(s3.endpoint());
                Nodes nodes = Nodes.start(directory, 2, node -> configure(node, s3, relay))) {
            client = new SoakClient(nodes.coordinator());
            List<TrinoProcess> survivors =
                    List.of(nodes.coordinator(), nodes.workers().getFirst());

            relay.failRequests(
                    request -> request.retry() || Set.of("GET", "HEAD").contains(request.method())
                            ? Fault.NONE
                            : Fault.HANG_UP_AFTER_EFFECT);
            List<Path> firstFiles = createTables(s3);
            softly.assertThat(firstFiles).allMatch(file -> Files.exists(file));
            runEachStatementOnce();
            softly.assertThat(client.takeAttempts())
                    .as("failures when each change to S3 loses its first answer")
                    .filteredOn(attempt -> !attempt.succeeded())
                    .isEmpty();

            failAtRandom(relay);
            Map<TrinoProcess, Footprint> baselines = new HashMap<>();
            Set<String> succeeded = new HashSet<>();
            BooleanSupplier didAll =
                    () -> succeeded.containsAll(VERBS) && firstFiles.stream().anyMatch(Files::notExists);
            for (int round = 1; round <= ROUNDS || (round <= MAX_ROUNDS && !didAll.getAsBoolean()); round++) {
                runRound(round == ROUND_OF_KILL ? Optional.of(nodes.workers().getLast()) : Optional.empty());
                List<Attempt> attempts = client.takeAttempts();
                checkAttempts(round, attempts);
                attempts.stream().filter(Attempt::succeeded).map(TestSoak::verb).forEach(succeeded::add);
                System.out.printf(
                        "Round %s: %s requests to S3; faults so far: %s%n",
                        round, relay.takeRequests().size(), faults);
                for (TrinoProcess node : survivors) {
                    Footprint footprint = Footprint.of(node);
                    checkLevel(node, baselines.computeIfAbsent(node, _ -> footprint), footprint);
                }
            }

            tables.forEach(table -> table.verify(softly));
            softly.assertThat(faults).containsOnlyKeys(FAULTS);
            softly.assertThat(succeeded).as("what succeeded among the faults").containsAll(VERBS);
            softly.assertThat(firstFiles)
                    .as("vacuum has deleted replaced files")
                    .anyMatch(file -> Files.notExists(file));
            // The logs alone give the same tables.
            client.require("CALL system.flush_metadata_cache()");
            tables.forEach(table -> table.verify(softly));

            checkShutdown(survivors);
            checkSecret(nodes, s3);
        }
    }

    private static TrinoProcess.Builder configure(TrinoProcess.Builder node, S3Server s3, S3Relay relay) {
        Map<String, String> catalog = new HashMap<>(s3.catalogProperties());
        catalog.putAll(Map.of(
                "connector.name", "sluice",
                "s3.endpoint", relay.endpoint(),
                "hive.metastore", "file",
                "hive.metastore.catalog.dir", s3.location("metastore"),
                "delta.vacuum.min-retention", SoakClient.RETENTION.toSeconds() + "s",
                "fs.cache.enabled", "true",
                // Relative to each node's own folder, and small, so that a long run does not take filling for a leak.
                "fs.cache.directories", "cache",
                "fs.cache.max-sizes", "64MB",
                "fs.cache.memory.max-size", "8MB"));
        return node.catalog("lake", catalog)
                .config("catalog.management", "dynamic")
                .config("query.remote-task.max-error-duration", "5s")
                // What Trino itself keeps of past queries would hide a leak.
                .config("query.max-history", "10")
                .config("query.min-expire-age", "3s")
                .config("task.info.max-age", "5s")
                .config("compiler.expression-cache-size", "100")
                .jvmOption("-XX:SoftRefLRUPolicyMSPerMB=0")
                .jvmOption("-XX:MarkSweepDeadRatio=0");
    }

    /** Returns the files of the table whose rows are changed by copying. */
    private List<Path> createTables(S3Server s3) {
        client.require("CREATE SCHEMA soak WITH (location = '%s')".formatted(s3.location("tables")));
        tables = List.of(
                new SoakTable(
                        client,
                        "vectors",
                        "deletion_vectors_enabled = true, column_mapping_mode = 'name', bloom_filter_columns = ARRAY['id']"),
                new SoakTable(
                        client,
                        "copies",
                        "change_data_feed_enabled = true, indexed_columns = ARRAY['id'], checkpoint_interval = 4"));
        client.require("CREATE VIEW amounts AS SELECT amount FROM copies");
        return client.require("SELECT DISTINCT \"$path\" FROM copies").stream()
                .map(row -> s3.bucketDirectory().resolve(((String) row.getFirst()).replace(s3.location(""), "")))
                .toList();
    }

    private void runEachStatementOnce() {
        for (SoakTable table : tables) {
            IntStream.range(0, SoakTable.WRITE_KINDS).forEach(kind -> table.write(kind, seeds));
            MAINTENANCE.forEach(_ -> maintain());
            IntStream.range(0, SoakTable.READ_KINDS).forEach(kind -> table.read(kind, seeds));
        }
    }

    private void failAtRandom(S3Relay relay) {
        Random random = new Random(seeds.nextLong());
        relay.failRequests(_ -> {
            if (random.nextDouble() >= FAULT_RATE) {
                return Fault.NONE;
            }
            Fault fault = FAULTS.get(random.nextInt(FAULTS.size()));
            faults.merge(fault, 1L, Long::sum);
            return fault;
        });
    }

    private void runRound(Optional<TrinoProcess> victim) throws InterruptedException, ExecutionException {
        List<Consumer<Random>> users = new ArrayList<>();
        users.addAll(Collections.nCopies(
                WRITERS, random -> anyTable(random).write(random.nextInt(SoakTable.WRITE_KINDS), random)));
        users.addAll(Collections.nCopies(
                READERS, random -> anyTable(random).read(random.nextInt(SoakTable.READ_KINDS), random)));
        users.add(_ -> maintain());
        Duration length = LOAD.dividedBy(ROUNDS);
        long end = client.now() + length.toNanos();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<?>> running = new ArrayList<>();
            for (Consumer<Random> user : users) {
                Random random = new Random(seeds.nextLong());
                running.add(threads.submit(() -> {
                    while (client.now() < end || (client.now() < end + OVERTIME.toNanos() && !client.hasProgressed())) {
                        user.accept(random);
                    }
                }));
            }
            if (victim.isPresent()) {
                Thread.sleep(length.dividedBy(2));
                killed = OptionalLong.of(client.now());
                victim.get().kill();
            }
            for (Future<?> user : running) {
                user.get();
            }
        }
    }

    private SoakTable anyTable(Random random) {
        return tables.get(random.nextInt(tables.size()));
    }

    private void maintain() {
        int step = maintenanceSteps.getAndIncrement();
        SoakTable table = tables.get(step / MAINTENANCE.size() % tables.size());
        client.attempt(MAINTENANCE.get(step % MAINTENANCE.size()).formatted(table.name()), _ -> {});
    }

    /** The retries of S3's client and of the commit must absorb every fault of S3. */
    private void checkAttempts(int round, List<Attempt> attempts) {
        System.out.printf(
                "Round %s: %s%n",
                round,
                attempts.stream()
                        .collect(groupingBy(
                                attempt -> verb(attempt)
                                        + attempt.failure()
                                                .map(error -> " failed with " + error.getErrorCode())
                                                .orElse(""),
                                TreeMap::new,
                                counting())));
        softly.assertThat(attempts)
                .as("unexplained failures in round %s", round)
                .filteredOn(attempt -> !attempt.succeeded()
                        && !attempt.conflicted()
                        && !attempt.outlivedItsFiles()
                        && !metTheKill(attempt))
                .isEmpty();
        softly.assertThat(attempts)
                .as("the progress of round %s", round)
                .anyMatch(Attempt::wrote)
                .anyMatch(Attempt::read);
        if (round == ROUND_OF_KILL) {
            softly.assertThat(attempts).as("the kill met running statements").anyMatch(this::metTheKill);
        }
    }

    private static String verb(Attempt attempt) {
        return attempt.sql().split(" ", 2)[0];
    }

    private boolean metTheKill(Attempt attempt) {
        return attempt.lostAWorker()
                && killed.stream()
                        .anyMatch(time -> attempt.end() > time && attempt.start() < time + TIME_TO_NOTICE.toNanos());
    }

    private void checkLevel(TrinoProcess node, Footprint first, Footprint now) {
        Path name = node.logFile().getParent().getFileName();
        System.out.printf("%s: %s MB of heap, %s open files%n", name, now.heap() >> 20, now.openFiles());
        softly.assertThat(now.heap()).as("the heap of %s", name).isLessThan(first.heap() + HEAP_SLACK);
        softly.assertThat(now.openFiles())
                .as("the open files of %s", name)
                .isLessThan(first.openFiles() + OPEN_FILES_SLACK);
    }

    /** Trino stops a dropped catalog within seconds, as it does when the server ends. */
    private void checkShutdown(List<TrinoProcess> nodes) throws IOException, InterruptedException {
        for (TrinoProcess node : nodes) {
            softly.assertThat(connectorThreads(node)).isNotEmpty();
        }
        client.require("DROP CATALOG lake");
        long deadline = client.now() + Duration.ofSeconds(30).toNanos();
        for (TrinoProcess node : nodes) {
            while (!connectorThreads(node).isEmpty() && client.now() < deadline) {
                Thread.sleep(Duration.ofSeconds(1));
            }
            softly.assertThat(connectorThreads(node))
                    .as("threads left in %s", node.logFile().getParent())
                    .isEmpty();
        }
    }

    private static List<String> connectorThreads(TrinoProcess node) throws IOException {
        return node.threadNames().stream()
                .filter(CONNECTOR_THREAD.asMatchPredicate())
                .toList();
    }

    private void checkSecret(Nodes nodes, S3Server s3) throws IOException {
        for (Path file : Stream.concat(nodes.all().stream().map(TrinoProcess::logFile), objects(s3).stream())
                .toList()) {
            softly.assertThat(
                            Files.readString(file, StandardCharsets.ISO_8859_1).contains(S3Server.SECRET_KEY))
                    .as("the secret is in %s", file)
                    .isFalse();
        }
    }

    private static List<Path> objects(S3Server s3) throws IOException {
        try (Stream<Path> files = Files.walk(s3.bucketDirectory())) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
