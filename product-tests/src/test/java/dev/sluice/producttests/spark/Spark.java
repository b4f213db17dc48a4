package dev.sluice.producttests.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.sluice.server.BuildOutput;
import dev.sluice.server.JavaProcess;
import dev.sluice.server.Loopback;
import dev.sluice.server.S3Server;
import dev.sluice.server.ShortLivedJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;

/** Spark with Delta Lake in a JVM of its own. Its log lists each statement and its time. */
final class Spark implements AutoCloseable {
    private static final int STATEMENT_LIMIT_MINUTES = 3;

    private static final List<String> JVM_OPTIONS = List.of(
            "-Xmx3g",
            "-Xms1g",
            "-Xss4m",
            ShortLivedJvm.options(),
            "-XX:ReservedCodeCacheSize=256m",
            "-XX:+UseParallelGC",
            "-Xlog:disable",
            "-Duser.timezone=UTC",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow");
    private static final List<String> OPEN_PACKAGES = List.of(
            "java.lang",
            "java.lang.invoke",
            "java.lang.reflect",
            "java.io",
            "java.net",
            "java.nio",
            "java.util",
            "java.util.concurrent",
            "java.util.concurrent.atomic",
            "jdk.internal.ref",
            "sun.nio.ch",
            "sun.nio.cs",
            "sun.util.calendar");

    private static final List<String> BASICS = List.of(
            "spark.master=local[2]",
            "spark.app.name=sluice",
            "spark.ui.enabled=false",
            "spark.driver.host=" + Loopback.HOST,
            "spark.driver.bindAddress=" + Loopback.HOST,
            "spark.sql.session.timeZone=UTC",
            "spark.sql.datetime.java8API.enabled=true",
            "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
            "spark.delta.logStore.file.impl=dev.sluice.sparkshell.RacingLogStore",
            "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog");
    private static final List<String> TINY_DATA = List.of(
            "spark.default.parallelism=1",
            "spark.sql.shuffle.partitions=1",
            "spark.databricks.delta.snapshotPartitions=1",
            // VACUUM would list a folder in 10,000 tasks.
            "spark.sql.sources.parallelPartitionDiscovery.parallelism=1",
            "spark.sql.adaptive.enabled=false",
            "spark.sql.codegen.wholeStage=false",
            "spark.sql.codegen.factoryMode=NO_CODEGEN",
            "spark.sql.artifact.isolation.enabled=false",
            "spark.sql.constraintPropagation.enabled=false",
            "spark.sql.ui.explainMode=simple",
            "spark.broadcast.compress=false",
            "spark.shuffle.compress=false");
    /** Before and after each commit, Spark replays the log and fails if the version's checksum says otherwise. */
    private static final List<String> STRICT_CHECKSUMS = List.of(
            "spark.databricks.delta.checksum.mismatch.fatal=true",
            "spark.databricks.delta.incremental.commit.verify=true",
            "spark.databricks.delta.allFilesInCrc.verificationMode.enabled=true",
            "spark.databricks.delta.versionChecksum.forcedValidationInterval=0",
            "spark.databricks.delta.versionChecksum.forcedValidationMinTimeIntevalMinutes=0");

    private final JavaProcess process;
    private final Map<String, CompletableFuture<List<String>>> answers = new ConcurrentHashMap<>();
    private final CompletableFuture<List<String>> ended = new CompletableFuture<>();

    /** Does not wait for Spark to start: the first statement does. */
    Spark(Path directory, S3Server s3) {
        List<String> options = new ArrayList<>(JVM_OPTIONS);
        options.add("-Djava.io.tmpdir=" + directory);
        OPEN_PACKAGES.forEach(name -> options.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        for (List<String> settings : List.of(BASICS, TINY_DATA, STRICT_CHECKSUMS, settingsFor(s3))) {
            settings.forEach(setting -> options.add("-D" + setting));
        }
        Path shell = BuildOutput.projectRoot().resolve("product-tests/spark/target");
        process = JavaProcess.startPiped(
                directory.resolve("spark.log"),
                options,
                List.of(shell.resolve("classes"), shell.resolve("lib/*")),
                "dev.sluice.sparkshell.SparkShell",
                List.of());
        Thread.ofPlatform().daemon().name("spark-answers").start(this::readAnswers);
    }

    private static List<String> settingsFor(S3Server s3) {
        return List.of(
                "spark.hadoop.fs.s3.impl=org.apache.hadoop.fs.s3a.S3AFileSystem",
                "spark.hadoop.fs.s3a.endpoint=" + s3.endpoint(),
                "spark.hadoop.fs.s3a.endpoint.region=" + S3Server.REGION,
                "spark.hadoop.fs.s3a.path.style.access=true",
                "spark.hadoop.fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                "spark.hadoop.fs.s3a.access.key=" + S3Server.ACCESS_KEY,
                "spark.hadoop.fs.s3a.secret.key=" + S3Server.SECRET_KEY,
                "spark.hadoop.fs.s3a.input.stream.type=classic",
                "spark.hadoop.fs.s3a.fast.upload.buffer=array");
    }

    /** Each row is its values with commas between. A session keeps its settings, and runs one statement at a time. */
    List<String> run(String session, String statement) {
        CompletableFuture<List<String>> answer = new CompletableFuture<>();
        answers.put(session, answer);
        send(session + "\t" + statement.replace('\n', ' '));
        List<String> fields;
        try {
            fields = answer.applyToEither(ended, value -> value)
                    .orTimeout(STATEMENT_LIMIT_MINUTES, MINUTES)
                    .join();
        } catch (CompletionException e) {
            throw new IllegalStateException("Spark did not answer: " + statement + "\n" + process.logTail(), e);
        }
        if (!fields.getFirst().equals("ok")) {
            throw new IllegalStateException("Spark: " + fields.getLast() + "\nin: " + statement);
        }
        return fields.subList(1, fields.size());
    }

    @Override
    public void close() {
        process.stop();
    }

    private synchronized void send(String line) {
        try {
            process.input().append(line).append('\n').flush();
        } catch (IOException e) {
            throw new UncheckedIOException("Spark has ended:\n" + process.logTail(), e);
        }
    }

    private void readAnswers() {
        try {
            process.output().lines().forEach(line -> {
                List<String> fields = List.of(line.split("\t", -1));
                answers.remove(fields.getFirst())
                        .complete(fields.stream()
                                .skip(1)
                                .map(field -> URLDecoder.decode(field, UTF_8))
                                .toList());
            });
            ended.completeExceptionally(new IllegalStateException("Spark has ended"));
        } catch (RuntimeException e) {
            ended.completeExceptionally(e);
        }
    }
}
