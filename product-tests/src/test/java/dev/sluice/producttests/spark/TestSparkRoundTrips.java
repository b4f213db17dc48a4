package dev.sluice.producttests.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.producttests.spark.Sluice.Catalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Spark and Sluice take turns on one table. Whoever commits a version that divides by three writes a checkpoint, and
 * each of Spark's commits verifies the checksum before it. Spark is slow, so features share tables.
 */
@ExtendWith(Engines.Shared.class)
final class TestSparkRoundTrips {
    private static final String ROW_TRACKING = "'delta.enableRowTracking' = 'true'";
    private static final String ROW_IDS =
            "SELECT id, _metadata.row_id, _metadata.row_commit_version FROM $table ORDER BY id";

    private final Engines engines;

    TestSparkRoundTrips(Engines engines) {
        this.engines = engines;
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void sparkReadsEveryEncoding() {
        try (SharedTable table = engines.table("encodings")) {
            table.createInSluice(
                    "n bigint, i integer, d decimal(9, 2), day date, seen timestamp(6) with time zone, text varchar, kind varchar, a array(bigint)");
            // Two pages of each column. The kind outgrows its dictionary in the second.
            table.sluice("""
        INSERT INTO $table SELECT n * n, nullif(n % 3, 0) * n, n / 100.0, DATE '2000-01-01' + n * INTERVAL '1' DAY,
            TIMESTAMP '2000-01-01 00:00:00 UTC' + n * INTERVAL '1' SECOND, CAST(n AS varchar),
            if(n < 80000, 'a', lpad(CAST(n AS varchar), 80, 'x')), if(n % 5 > 0, ARRAY[n, NULL, -n])
        FROM TABLE(sequence(1, 100000)) AS numbers (n)""");
            table.assertRows(
                    "sum(n), sum(i), sum(d), max(day), count(DISTINCT seen), sum(CAST(text AS bigint)), count(DISTINCT kind), sum(element_at(a, 3))",
                    "333338333350000, 5000016667, 50000500.00, 2273-10-16, 100000, 5000050000, 20002, -4000000000");
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aWriterInAnotherZoneIsNoticed() {
        try (SharedTable table = engines.table("zoned")) {
            table.spark("SET TIME ZONE 'Asia/Tokyo'");
            table.createInSpark(
                    "seen TIMESTAMP, day DATE GENERATED ALWAYS AS (CAST(seen AS DATE))", "PARTITIONED BY (day)");
            // The day is the same in UTC, so only the offset in Spark's statistics shows the zone.
            String insert = "INSERT INTO $table (seen) VALUES TIMESTAMP '2024-03-01 03:00:00 UTC'";
            table.spark(insert);
            table.assertSluiceRefuses(insert, "delta.expression-time-zone is UTC");
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void constraintsAndComputedColumns() throws IOException {
        try (SharedTable table = engines.table("rules")) {
            table.createInSpark(
                    """
                    id INT NOT NULL, serial BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 100 INCREMENT BY 5),
                    amount INT, doubled INT GENERATED ALWAYS AS (amount * 2), note STRING DEFAULT 'none',
                    seen TIMESTAMP, day DATE GENERATED ALWAYS AS (CAST(seen AS DATE))""",
                    "PARTITIONED BY (day)",
                    "'delta.feature.allowColumnDefaults' = 'supported'",
                    "'delta.constraints.positive' = 'amount > 0'");
            String insert = "INSERT INTO $table (id, amount, seen) VALUES ";
            String first = "TIMESTAMP '2024-01-01 23:59:59.999999 UTC'";
            String second = "TIMESTAMP '2024-01-02 00:00:00 UTC'";
            table.spark(insert + "(1, 10, %1$s), (2, 20, %1$s), (3, 30, %1$s), (4, 40, NULL)".formatted(first));
            table.sluice(insert + "(5, 50, %s), (6, 60, %s)".formatted(first, second));
            table.spark(insert + "(7, 70, %s)".formatted(second));
            List<String> serials = table.querySluice("SELECT id, serial FROM $table WHERE id <> 3");
            table.sluice("UPDATE $table SET amount = amount + 1, seen = %s WHERE id IN (2, 5)".formatted(second));
            table.sluice("DELETE FROM $table WHERE id = 3");
            table.sluice("""
                    MERGE INTO $table t USING (VALUES (4, 44), (8, 80)) s (id, amount) ON t.id = s.id
                    WHEN MATCHED THEN UPDATE SET amount = s.amount, note = 'merged'
                    WHEN NOT MATCHED THEN INSERT (id, amount) VALUES (s.id, s.amount)""");
            table.assertSluiceRefuses("UPDATE $table SET amount = 0 WHERE id = 1", "positive");
            table.assertSluiceRefuses(insert + "(NULL, 1, NULL)", "NOT NULL");
            table.assertChanges("id, serial, amount, doubled, note, seen, day", 1);

            table.deleteLogBeforeSluiceCheckpoint();
            table.spark(insert + "(9, 90, NULL)");
            table.sluice(
                    "ALTER TABLE $table EXECUTE add_constraint(name => 'small', expression => '\"Amount\" < 1000')");
            table.softly()
                    .assertThatThrownBy(() -> table.spark(insert + "(10, 1000, NULL)"))
                    .hasMessageContaining("CHECK constraint small");
            table.assertRows(
                    "id, amount, doubled, note, day",
                    "1, 10, 20, none, 2024-01-01",
                    "2, 21, 42, none, 2024-01-02",
                    "4, 44, 88, merged, null",
                    "5, 51, 102, none, 2024-01-02",
                    "6, 60, 120, none, 2024-01-02",
                    "7, 70, 140, none, 2024-01-02",
                    "8, 80, 160, none, null",
                    "9, 90, 180, none, null");
            table.softly().assertThat(table.sameRows("id, serial")).containsAll(serials);
            table.softly()
                    .assertThat(table.querySluice(
                            "SELECT count(DISTINCT serial), bool_and(serial >= 100 AND serial % 5 = 0) FROM $table"))
                    .containsExactly("8, true");
            table.assertFeatures(
                    "invariants",
                    "checkConstraints",
                    "generatedColumns",
                    "identityColumns",
                    "allowColumnDefaults",
                    "changeDataFeed");
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void deletionVectorsOnAClusteredTable() throws IOException {
        try (SharedTable table = engines.table("vectors")) {
            table.createInSpark(
                    "id INT, amount INT",
                    "CLUSTER BY (id)",
                    ROW_TRACKING,
                    "'delta.enableDeletionVectors' = 'true'",
                    "'delta.checkpointPolicy' = 'v2'",
                    "'delta.enableInCommitTimestamps' = 'true'",
                    "'delta.feature.vacuumProtocolCheck' = 'supported'");
            takeTurnsWithRowTracking(table);
            table.sluice("DELETE FROM $table WHERE id = 8");
            table.spark("OPTIMIZE $table");
            table.sluice("UPDATE $table SET amount = 71 WHERE id = 7");
            table.assertRows("id, amount", "1, 11", "2, 22", "4, 44", "5, 53", "7, 71", "9, 91");
            table.assertChanges("id, amount", 7);
            table.softly()
                    .assertThat(table.spark("DESCRIBE DETAIL $table").getFirst())
                    .as("the clustering columns")
                    .contains("Seq(id)");
            table.assertFeatures(
                    "deletionVectors",
                    "rowTracking",
                    "domainMetadata",
                    "clustering",
                    "v2Checkpoint",
                    "inCommitTimestamp",
                    "vacuumProtocolCheck");
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void rewritesOfMappedAndWidenedColumns() throws IOException {
        try (SharedTable table = engines.table("mapped")) {
            table.createInSpark(
                    "id INT, amount INT, `local time` TIMESTAMP_NTZ",
                    "PARTITIONED BY (`local time`)",
                    ROW_TRACKING,
                    "'delta.columnMapping.mode' = 'name'",
                    "'delta.enableTypeWidening' = 'true'",
                    "'delta.feature.checkpointProtection' = 'supported'");
            takeTurnsWithRowTracking(table);
            table.sluice("ALTER TABLE $table ALTER COLUMN amount SET DATA TYPE bigint");
            table.sluice("ALTER TABLE $table RENAME COLUMN \"local time\" TO moment");
            table.deleteLogBeforeSluiceCheckpoint();
            table.sluice(
                    "UPDATE $table SET amount = 5000000000, moment = TIMESTAMP '2024-03-10 02:30:00.123456' WHERE id = 8");
            table.spark("INSERT INTO $table VALUES (10, 6000000000, TIMESTAMP_NTZ '1969-12-31 23:59:59.999999')");
            table.assertRows(
                    "id, amount, moment",
                    "1, 11, null",
                    "2, 22, null",
                    "4, 44, null",
                    "5, 53, null",
                    "7, 70, null",
                    "9, 91, null",
                    "8, 5000000000, 2024-03-10T02:30:00.123456",
                    "10, 6000000000, 1969-12-31T23:59:59.999999");
            table.assertChanges("id, amount, moment", 10);
            table.assertFeatures(
                    "columnMapping", "timestampNtz", "typeWidening", "rowTracking", "checkpointProtection");
        }
    }

    /** Makes the versions 1 to 7. Spark writes the checkpoint at 3, and Sluice the one at 6 on which Spark goes on. */
    private static void takeTurnsWithRowTracking(SharedTable table) throws IOException {
        table.spark("INSERT INTO $table (id, amount) VALUES (1, 10), (2, 20), (3, 30), (4, 40), (8, 80)");
        table.sluice("INSERT INTO $table (id, amount) VALUES (5, 50), (6, 60), (7, 70)");
        table.spark("UPDATE $table SET amount = amount + 1 WHERE id IN (1, 5)");
        List<String> before = table.spark(ROW_IDS);
        table.sluice("UPDATE $table SET amount = amount + 2 WHERE id IN (2, 5)");
        table.sluice("DELETE FROM $table WHERE id = 3");
        table.sluice("""
                MERGE INTO $table t USING (VALUES (4, 44), (6, NULL), (9, 90)) s (id, amount) ON t.id = s.id
                WHEN MATCHED AND s.amount IS NULL THEN DELETE
                WHEN MATCHED THEN UPDATE SET amount = s.amount
                WHEN NOT MATCHED THEN INSERT (id, amount) VALUES (s.id, s.amount)""");
        table.assertChanges("id, amount", 1);

        table.deleteLogBeforeSluiceCheckpoint();
        table.spark("UPDATE $table SET amount = amount + 1 WHERE id = 9");
        List<String> after = table.spark(ROW_IDS);
        List<String> rowIds = new ArrayList<>(field(before, 1));
        rowIds.add(field(after, 1).getLast());
        table.softly()
                .assertThat(rowIds)
                .as("the row ids of all nine rows")
                .hasSize(9)
                .doesNotHaveDuplicates();
        table.softly()
                .assertThat(field(after, 1))
                .as("row ids")
                .isEqualTo(Stream.of(1, 2, 4, 5, 7, 8, 9)
                        .map(id -> rowIds.get(id - 1))
                        .toList());
        table.softly()
                .assertThat(field(after, 2))
                .as("row commit versions")
                .containsExactly("3", "4", "6", "4", "2", "1", "7");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void appendOnlyWithAnInvariant() throws IOException {
        try (SharedTable table = engines.table("appends")) {
            // Neither engine has SQL that creates an invariant.
            Files.createDirectories(table.logFile(0, "json").getParent());
            Files.writeString(table.logFile(0, "json"), """
                    {"protocol":{"minReaderVersion":1,"minWriterVersion":4}}
                    {"metaData":{"id":"5b1f0c1e-7d0a-4a57-9a55-0d6f3c2b8e41","format":{"provider":"parquet","options":{}},\
                    "schemaString":"%s","partitionColumns":[],"configuration":{"delta.appendOnly":"true",\
                    "delta.enableChangeDataFeed":"true","delta.checkpointInterval":"3"},"createdTime":1700000000000}}
                    """.formatted(
                            escape("""
                    {"type":"struct","fields":[{"name":"id","type":"integer","nullable":true,\
                    "metadata":{"delta.invariants":"%s"}}]}""".formatted(escape("{\"expression\":{\"expression\":\"id < 100\"}}")))));
            table.spark("INSERT INTO $table VALUES 1");
            table.sluice("INSERT INTO $table VALUES 2");
            table.sluice(
                    "MERGE INTO $table t USING (VALUES 2, 3) s (id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id)");
            table.assertSluiceRefuses("INSERT INTO $table VALUES 100", "id < 100");
            table.assertSluiceRefuses("UPDATE $table SET id = 0 WHERE id = 1", "delta.appendOnly");
            table.assertSluiceRefuses("DELETE FROM $table", "delta.appendOnly");
            table.assertChanges("id", 1);

            table.deleteLogBeforeSluiceCheckpoint();
            table.softly()
                    .assertThatThrownBy(() -> table.spark("INSERT INTO $table VALUES 100"))
                    .hasMessageContaining("id < 100");
            table.spark("INSERT INTO $table VALUES 4");
            table.assertRows("id", "1", "2", "3", "4");
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void rewritesKeepMicrosecondsAndVariantTypes() throws IOException {
        try (SharedTable table = engines.table("exact_rewrites")) {
            table.createInSpark("""
                    id INT, amount INT, seen TIMESTAMP, wall TIMESTAMP_NTZ, document VARIANT, mixed VARIANT,
                    nest STRUCT<times: ARRAY<TIMESTAMP>, typed: VARIANT>""", "", "'delta.enableVariantShredding' = 'true'");
            updateUnderEveryTypeSetting(table);
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void deletionVectorsKeepMicrosecondsAndVariantTypes() throws IOException {
        try (SharedTable table = engines.table("exact_vectors")) {
            table.createInSluice("""
                    id integer, amount integer, seen timestamp(6) with time zone, wall timestamp(6), document json,
                    mixed json, nest row(times array(timestamp(6) with time zone), typed json)""", "deletion_vectors_enabled = true", "column_mapping_mode = 'id'");
            updateUnderEveryTypeSetting(table);
        }
    }

    private static void updateUnderEveryTypeSetting(SharedTable table) throws IOException {
        // Each catalog changes a group of four rows, one for each kind of mixed. The fifth group is left alone.
        table.spark("""
                INSERT INTO $table SELECT id, 0, seen, TIMESTAMP_NTZ '2024-03-10 02:30:00.999999', parse_json('{"a":[1,"x",null]}'),
                    CASE id % 4 WHEN 0 THEN CAST(seen AS VARIANT) WHEN 1 THEN parse_json('null') WHEN 2 THEN CAST(1.5D AS VARIANT) END,
                    named_struct('times', array(seen, NULL), 'typed', to_variant_object(named_struct(
                        'day', DATE '2024-02-29', 'seen', seen, 'wall', TIMESTAMP_NTZ '2024-01-01 00:00:00.000001', 'bytes', X'00FF',
                        'single', 1.5F, 'exact', 12345678901234567890.123BD, 'whole', 7L, 'list', array(2.0D))))
                FROM (SELECT CAST(id AS INT) id, timestamp_micros((id - 2) * 1000000000000L + 123999) seen FROM range(20))""");
        String exact = """
                id, unix_micros(seen), wall, schema_of_variant(mixed), mixed, transform(nest.times, item -> unix_micros(item)),
                schema_of_variant(nest.typed), nest.typed""";
        List<String> before = table.spark("SELECT " + exact + " FROM $table");
        assertThat(before)
                .hasSize(20)
                .allSatisfy(row ->
                        assertThat(row).contains("bytes: BINARY, day: DATE", "single: FLOAT", "wall: TIMESTAMP_NTZ"));

        for (Catalog catalog : Catalog.values()) {
            int first = catalog.ordinal() * 4;
            table.sluice(
                    catalog,
                    "UPDATE $table SET amount = amount + 1 WHERE id BETWEEN %d AND %d".formatted(first, first + 3));
            table.sluice(catalog, """
                    MERGE INTO $table t USING UNNEST(sequence(%d, %d)) s (id) ON t.id = s.id
                    WHEN MATCHED THEN UPDATE SET amount = amount + 10""".formatted(first, first + 3));
        }
        String common = "id, amount, seen, wall, document, element_at(nest.times, 1)";
        table.assertChanges(common, 1);
        table.softly()
                .assertThat(table.sparkChanges(exact, 2))
                .as("the images in the feed")
                .hasSize(64)
                .isSubsetOf(before);

        table.deleteLogBeforeSluiceCheckpoint();
        table.softly()
                .assertThat(table.spark("SELECT " + exact + " FROM $table"))
                .containsExactlyInAnyOrderElementsOf(before);
        table.sluice(
                "INSERT INTO $table (id, amount, seen, document) VALUES (20, 0, TIMESTAMP '2024-01-01 00:00:00.000001 UTC', JSON '{\"b\":[true,2.5]}')");
        table.spark("DELETE FROM $table WHERE id = 0");
        table.softly()
                .assertThat(table.sameRows(common))
                .hasSize(20)
                .contains("20, 0, 2024-01-01T00:00:00.000001Z, null, {\"b\":[true,2.5]}, null");
        table.softly()
                .assertThat(table.querySluice("SELECT amount, count(*) FROM $table GROUP BY amount"))
                .containsExactlyInAnyOrder("11, 15", "0, 5");
        table.assertFeatures("variantType", "timestampNtz");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void oldDatesInTheLegacyCalendar() throws IOException {
        List<String> instants = List.of(
                "0001-01-02T00:00:00Z",
                "1000-03-01T01:02:03.123456Z",
                "1582-10-04T12:00:00Z",
                "1582-10-15T12:00:00Z",
                "1883-01-01T00:00:00.000001Z",
                "1899-12-31T23:59:59.999999Z",
                "2024-02-29T12:00:00Z");
        try (SharedTable table = engines.table("legacy")) {
            table.spark("SET spark.sql.parquet.datetimeRebaseModeInWrite = LEGACY");
            table.spark("SET spark.sql.parquet.int96RebaseModeInWrite = LEGACY");
            table.spark("SET TIME ZONE 'America/Los_Angeles'");
            table.createInSpark("encoding STRING, day DATE, seen TIMESTAMP, times ARRAY<TIMESTAMP>, amount INT", "");
            String values = instants.stream()
                    .map(instant -> "(DATE '%s', TIMESTAMP '%s')".formatted(day(instant), instant))
                    .collect(joining(", "));
            List<String> expected = new ArrayList<>();
            for (String encoding : List.of("INT96", "TIMESTAMP_MICROS")) {
                table.spark("SET spark.sql.parquet.outputTimestampType = " + encoding);
                table.spark("INSERT INTO $table SELECT '%s', day, seen, array(seen), 0 FROM VALUES %s AS v (day, seen)"
                        .formatted(encoding, values));
                instants.forEach(instant -> expected.add(String.join(", ", encoding, day(instant), instant, instant)));
                String path = table.querySluice("SELECT \"$path\" FROM $table WHERE encoding = '" + encoding + "'")
                        .getFirst();
                // In the footer's Thrift: the physical type, OPTIONAL, and the name.
                String column = (encoding.equals("INT96") ? "\25\6" : "\25\4") + "\45\2\30\4seen";
                assertThat(Files.readString(
                                table.folder().resolve(path.substring(path.lastIndexOf('/') + 1)), ISO_8859_1))
                        .contains(
                                column,
                                "org.apache.spark.legacyDateTime",
                                "org.apache.spark.legacyINT96",
                                "America/Los_Angeles");
            }
            String columns = "encoding, day, seen, element_at(times, 1)";
            table.softly()
                    .assertThat(table.querySluice("SELECT " + columns + " FROM $table"))
                    .containsExactlyInAnyOrderElementsOf(expected);
            for (String instant : instants) {
                String timestamp = instant.replace('T', ' ').replace("Z", " UTC");
                table.softly()
                        .assertThat(table.querySluice(
                                "SELECT encoding FROM $table WHERE day = DATE '%s' AND seen = TIMESTAMP '%s'"
                                        .formatted(day(instant), timestamp)))
                        .as("a filter for %s", instant)
                        .containsExactlyInAnyOrder("INT96", "TIMESTAMP_MICROS");
            }

            table.sluice("UPDATE $table SET amount = 1 WHERE day < DATE '1500-01-01'");
            table.assertRows(columns, expected.toArray(String[]::new));
            // These apply only to a file that does not name its calendar.
            for (String mode : List.of("EXCEPTION", "LEGACY")) {
                table.spark("SET spark.sql.parquet.datetimeRebaseModeInRead = " + mode);
                table.assertRows(columns, expected.toArray(String[]::new));
            }
        }
    }

    /** Shows that the other tests would notice a wrong checksum. */
    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void sparkRefusesAWrongChecksum() throws IOException {
        try (SharedTable table = engines.table("wrong_checksum")) {
            table.createInSluice("id integer");
            table.sluice("INSERT INTO $table VALUES 1");
            Path checksum = table.logFile(1, "crc");
            Files.writeString(
                    checksum, Files.readString(checksum).replace("\"tableSizeBytes\":", "\"tableSizeBytes\":1"));
            assertThatThrownBy(() -> table.spark("INSERT INTO $table VALUES 2"))
                    .hasMessageContaining("DELTA_TXN_LOG_FAILED_INTEGRITY");
        }
    }

    private static List<String> field(List<String> rows, int index) {
        return rows.stream().map(row -> row.split(", ")[index]).toList();
    }

    private static String day(String instant) {
        return instant.substring(0, instant.indexOf('T'));
    }

    private static String escape(String json) {
        return json.replace("\\", "\\\\").replace("\"", "\\\"");
    }

    /** Spark has worked out each change and waits just before its commit. It judges conflicts by partition. */
    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void racingCommits() throws Exception {
        try (SharedTable table = engines.table("races")) {
            table.createInSluice("id integer, v integer", "partitioned_by = ARRAY['id']");
            table.sluice("INSERT INTO $table VALUES (1, 0), (2, 0)");
            String increment = "UPDATE $table SET v = v + 1 WHERE id = ";

            HeldCommit disjoint = HeldCommit.of(table, increment + 1);
            table.sluice(increment + 2);
            table.sluice("INSERT INTO $table VALUES (3, 0)");
            disjoint.release();
            assertThat(disjoint.failure()).isEmpty();

            HeldCommit overtaken = HeldCommit.of(table, increment + 2);
            table.sluice(increment + 2);
            overtaken.release();
            assertThat(overtaken.failure()).get().asString().contains("DELTA_CONCURRENT");

            // Spark goes on as soon as Sluice has begun to write, so nearly always it wins.
            HeldCommit overtaking = HeldCommit.of(table, increment + 3);
            Path partition = table.folder().resolve("id=3");
            long files = parquetFiles(partition);
            CompletableFuture<Optional<String>> sluice = HeldCommit.attempt(() -> table.querySluice(increment + 3));
            HeldCommit.await(() -> sluice.isDone() || parquetFiles(partition) > files);
            overtaking.release();
            assertThat(Stream.of(overtaking.failure(), sluice.join()).flatMap(Optional::stream))
                    .singleElement()
                    .asString()
                    .containsAnyOf("Version 6 (UPDATE) was committed while this transaction ran", "DELTA_CONCURRENT");

            table.assertRows("id, v", "1, 1", "2, 2", "3, 1");
        }
    }

    private static long parquetFiles(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".parquet")).count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Dropping a feature, Spark writes checkpoints that may go only together with all the history before them. */
    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void protectedCheckpointsOutliveACleanup() throws IOException {
        try (SharedTable table = engines.table("protected")) {
            table.createInSluice(
                    "id integer",
                    "extra_properties = MAP(ARRAY['delta.feature.vacuumProtocolCheck', 'delta.enableExpiredLogCleanup'], ARRAY['supported', 'true'])");
            insertUntilCheckpoint(table);
            table.spark("ALTER TABLE $table DROP FEATURE vacuumProtocolCheck");
            table.assertFeatures("checkpointProtection");
            long protectedBefore = Long.parseLong(table.querySluice(
                            "SELECT value FROM \"$table$properties\" WHERE key = 'delta.requireCheckpointProtectionBeforeVersion'")
                    .getFirst());
            assertThat(protectedBefore).isGreaterThan(4);

            // The checkpoint at 3 has expired, and would let the versions before it go.
            expireUpTo(table, 4);
            insertUntilCheckpoint(table);
            assertThat(table.logFile(0, "json")).exists();

            expireUpTo(table, Long.MAX_VALUE);
            insertUntilCheckpoint(table);
            for (long version = 0; version < protectedBefore; version++) {
                assertThat(table.logFile(version, "json")).doesNotExist();
                assertThat(table.logFile(version, "checkpoint.parquet")).doesNotExist();
            }
            table.spark("INSERT INTO $table VALUES 0");
            assertThat(table.sameRows("id")).contains("0", "1", "2", "3");
        }
    }

    /** Also waits for the cleanup that follows, as removing the table's name does. */
    private static void insertUntilCheckpoint(SharedTable table) {
        long version = Long.parseLong(
                table.querySluice("SELECT max(version) FROM \"$table$history\"").getFirst());
        do {
            version++;
            table.sluice("INSERT INTO $table VALUES " + version);
        } while (version % SharedTable.CHECKPOINT_INTERVAL != 0);
        table.querySluice("CALL system.unregister_table('%s', '$table')".formatted(Sluice.SCHEMA));
        table.querySluice(
                "CALL system.register_table('%s', '$table', 'file://%s')".formatted(Sluice.SCHEMA, table.folder()));
    }

    private static void expireUpTo(SharedTable table, long lastVersion) throws IOException {
        Instant longAgo = Instant.now().minus(Duration.ofDays(40));
        for (long version = 0; version <= lastVersion && Files.exists(table.logFile(version, "json")); version++) {
            for (String kind : List.of("json", "crc", "checkpoint.parquet")) {
                if (Files.exists(table.logFile(version, kind))) {
                    Files.setLastModifiedTime(
                            table.logFile(version, kind), FileTime.from(longAgo.plusSeconds(version)));
                }
            }
        }
    }
}
