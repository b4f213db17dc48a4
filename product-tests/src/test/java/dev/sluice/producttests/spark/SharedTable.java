package dev.sluice.producttests.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.producttests.spark.Sluice.Catalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;

/**
 * A table that both engines write. In statements, {@code $table} is its name. Differences are collected and thrown on
 * closing, so that one slow run shows them all.
 */
public final class SharedTable implements AutoCloseable {
    /** Every table must have this interval. */
    static final int CHECKPOINT_INTERVAL = 3;

    private static final Duration BACKGROUND_LIMIT = Duration.ofSeconds(30);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

    private final Spark spark;
    private final Sluice sluice;
    private final String name;
    private final Path folder;
    private final SoftAssertions softly = new SoftAssertions();
    private Path sparkFolder;
    private boolean registered;
    private long sluiceCheckpoint;

    SharedTable(Spark spark, Sluice sluice, Path folder) {
        this.spark = spark;
        this.sluice = sluice;
        this.name = folder.getFileName().toString();
        this.folder = folder;
        this.sparkFolder = folder;
    }

    public Path folder() {
        return folder;
    }

    Path logFile(long version, String extension) {
        return log().resolve("%020d.%s".formatted(version, extension));
    }

    SoftAssertions softly() {
        return softly;
    }

    /** The table also gets the change feed and the checkpoint interval. */
    void createInSpark(String columns, String layout, String... properties) {
        List<String> all = new ArrayList<>(List.of(properties));
        all.add("'delta.enableChangeDataFeed' = 'true'");
        all.add("'delta.checkpointInterval' = '" + CHECKPOINT_INTERVAL + "'");
        spark("CREATE TABLE $table (%s) USING delta %s TBLPROPERTIES (%s)"
                .formatted(columns, layout, String.join(", ", all)));
    }

    /** The table also gets the change feed and the checkpoint interval. */
    void createInSluice(String columns, String... properties) {
        List<String> all = new ArrayList<>(List.of(properties));
        all.add("location = 'file://" + folder + "'");
        all.add("change_data_feed_enabled = true");
        all.add("checkpoint_interval = " + CHECKPOINT_INTERVAL);
        registered = true;
        sluice("CREATE TABLE $table (%s) WITH (%s)".formatted(columns, String.join(", ", all)));
    }

    public List<String> spark(String statement) {
        return spark.run(name, statement.replace("$table", "delta.`" + sparkFolder + "`"));
    }

    void sluice(String statement) {
        sluice(Catalog.MICROS_JSON, statement);
    }

    /** Makes one commit, and waits for its checksum and any checkpoint, so that Spark's next turn meets them. */
    void sluice(Catalog catalog, String statement) {
        long version = version() + 1;
        runInSluice(catalog, statement);
        assertThat(version()).as("the version after %s", statement).isEqualTo(version);
        await("the checksum of version " + version, () -> Files.exists(logFile(version, "crc")));
        if (version > 0 && version % CHECKPOINT_INTERVAL == 0) {
            Path pointer = log().resolve("_last_checkpoint");
            await(
                    "the checkpoint of version " + version,
                    () -> Files.exists(pointer) && read(pointer).matches("(?s).*\"version\":" + version + "\\D.*"));
            sluiceCheckpoint = version;
        }
    }

    Connection connectToSluice() throws SQLException {
        return sluice.connect(Catalog.MICROS_JSON);
    }

    List<String> querySluice(String query) {
        return runInSluice(Catalog.MICROS_JSON, query);
    }

    /** For a table that Sluice has met before. */
    List<String> querySluice(Map<String, String> session, String query) {
        return sluice.run(Catalog.MICROS_JSON, session, query.replace("$table", name));
    }

    void assertSluiceRefuses(String statement, String reason) {
        long version = version();
        assertThatThrownBy(() -> querySluice(statement)).cause().hasMessageContaining(reason);
        assertThat(version()).isEqualTo(version);
    }

    void assertRows(String columns, String... expected) {
        softly.assertThat(sameRows(columns))
                .as("%s at version %s", columns, version())
                .containsExactlyInAnyOrder(expected);
    }

    /** The rows that Spark reads, which Sluice must read too. */
    List<String> sameRows(String columns) {
        String query = "SELECT " + columns + " FROM $table";
        List<String> rows = spark(query);
        softly.assertThat(querySluice(query))
                .as("Sluice's rows against Spark's at version %s", version())
                .containsExactlyInAnyOrderElementsOf(rows);
        return rows;
    }

    /** Both engines read the same feed from a version on, and it turns the rows before into the rows of today. */
    void assertChanges(String columns, long firstVersion) {
        String selection = "_change_type, _commit_version, _commit_timestamp, " + columns;
        List<String> changes = sparkChanges(selection, firstVersion);
        softly.assertThat(querySluice("SELECT %s FROM TABLE(system.table_changes('%s', '%s', %d))"
                        .formatted(selection, Sluice.SCHEMA, name, firstVersion - 1)))
                .as("Sluice's feed against Spark's from version %s", firstVersion)
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(changes);

        String query = "SELECT " + columns + " FROM $table";
        List<String> everAdded = new ArrayList<>(querySluice(query + " FOR VERSION AS OF " + (firstVersion - 1)));
        List<String> liveOrRemoved = new ArrayList<>(querySluice(query));
        for (String change : changes) {
            String[] fields = change.split(", ", 4);
            boolean adds = fields[0].equals("insert") || fields[0].equals("update_postimage");
            (adds ? everAdded : liveOrRemoved).add(fields[3]);
        }
        softly.assertThat(everAdded)
                .as("the rows that the feed adds, against those that it removes and the live ones")
                .containsExactlyInAnyOrderElementsOf(liveOrRemoved);
    }

    List<String> sparkChanges(String columns, long firstVersion) {
        return spark("SELECT %s FROM table_changes_by_path('%s', %d)".formatted(columns, sparkFolder, firstVersion));
    }

    /** Leaves the last checkpoint that Sluice wrote as the only record of what came before. */
    void deleteLogBeforeSluiceCheckpoint() throws IOException {
        assertThat(sluiceCheckpoint)
                .as("the version of Sluice's last checkpoint")
                .isEqualTo(version());
        for (String file : logFileNames()) {
            if (file.matches("\\d{20}\\..*") && versionOf(file) < sluiceCheckpoint) {
                Files.delete(log().resolve(file));
            }
        }
        // Spark remembers a table by its path, so under another it knows nothing but what is left.
        sparkFolder = Files.createSymbolicLink(folder.resolveSibling(name + "_from_" + sluiceCheckpoint), folder);
    }

    /** Guards against a test that passes because a feature was never on. */
    void assertFeatures(String... features) {
        String writerFeatures =
                read(logFile(version(), "crc")).replaceFirst("(?s).*\"writerFeatures\":\\[(.*?)].*", "$1");
        softly.assertThat(writerFeatures.replace("\"", "").split(",")).contains(features);
    }

    @Override
    public void close() {
        softly.assertAll();
    }

    private List<String> runInSluice(Catalog catalog, String statement) {
        if (!registered) {
            sluice.run(
                    catalog,
                    "CALL system.register_table('%s', '%s', 'file://%s')".formatted(Sluice.SCHEMA, name, folder));
            registered = true;
        }
        return sluice.run(catalog, statement.replace("$table", name));
    }

    private void await(String what, BooleanSupplier written) {
        Instant deadline = Instant.now().plus(BACKGROUND_LIMIT);
        while (!written.getAsBoolean() && Instant.now().isBefore(deadline)) {
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
        softly.assertThat(written.getAsBoolean()).as("Sluice wrote %s", what).isTrue();
    }

    private long version() {
        return logFileNames().stream()
                .filter(file -> file.matches("\\d{20}\\.json"))
                .mapToLong(SharedTable::versionOf)
                .max()
                .orElse(-1);
    }

    private Path log() {
        return folder.resolve("_delta_log");
    }

    private List<String> logFileNames() {
        if (!Files.exists(log())) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(log())) {
            return files.map(file -> file.getFileName().toString()).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long versionOf(String fileName) {
        return Long.parseLong(fileName.substring(0, fileName.indexOf('.')));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
