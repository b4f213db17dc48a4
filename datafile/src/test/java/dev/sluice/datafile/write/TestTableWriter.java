package dev.sluice.datafile.write;

import static dev.sluice.datafile.write.WrittenTable.SETTINGS;
import static dev.sluice.datafile.write.WrittenTable.columns;
import static dev.sluice.datafile.write.WrittenTable.configured;
import static dev.sluice.datafile.write.WrittenTable.list;
import static dev.sluice.datafile.write.WrittenTable.micros;
import static dev.sluice.datafile.write.WrittenTable.page;
import static dev.sluice.datafile.write.WrittenTable.settings;
import static dev.sluice.datafile.write.WrittenTable.target;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_WRITE;
import static io.airlift.slice.Slices.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.RowType;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestTableWriter {
    private static final RowType COLUMNS = columns("p varchar, x bigint");
    private static final WriteTarget PARTITIONED = target(COLUMNS, "p");

    @TempDir
    private Path folder;

    private WrittenTable table;

    @BeforeEach
    void createTable() {
        table = new WrittenTable(folder);
    }

    @Test
    void partitionValuesFollowTheProtocol() {
        assertThat(partitionValues("boolean", true, null)).containsExactly("true", null);
        assertThat(partitionValues("tinyint", -128)).containsExactly("-128");
        assertThat(partitionValues("double", 0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY))
                .containsExactly("0.0", "-0.0", "NaN", "-Infinity");
        assertThat(partitionValues("real", 1.1f, 0f, -0f)).containsExactly("1.1", "0.0", "-0.0");
        assertThat(partitionValues("decimal(38,10)", new BigDecimal("1e-10"))).containsExactly("0.0000000001");
        assertThat(partitionValues("date", LocalDate.of(10000, 1, 2), LocalDate.of(-1, 1, 2)))
                .containsExactly("+10000-01-02", "-0001-01-02");
        assertThat(partitionValues("timestamp(6)", -1L, micros("+10000-01-01T00:00:00Z")))
                .containsExactly("1969-12-31 23:59:59.999999", "+10000-01-01 00:00:00.000000");
        assertThat(partitionValues(
                        "timestamp(3) with time zone", DateTimeEncoding.packDateTimeWithZone(1, "Asia/Tokyo")))
                .containsExactly("1970-01-01T00:00:00.001000Z");
        assertThat(partitionValues("varchar", "", null, "__HIVE_DEFAULT_PARTITION__"))
                .containsExactly(null, "__HIVE_DEFAULT_PARTITION__");
        assertThat(partitionValues("char(3)", "a")).containsExactly("a  ");
        assertThat(partitionValues("varbinary", "\u0001é")).containsExactly("\u0001é");
        for (byte[] bytes : List.of(new byte[0], new byte[] {(byte) 0xff})) {
            assertThatThrownBy(() -> partitionValues("varbinary", wrappedBuffer(bytes)))
                    .hasMessageContaining("to the partition column p");
        }
    }

    @Test
    void anEmptyStringViolatesANotNullPartitionColumn() {
        DeltaStruct struct = new DeltaStruct(List.of(
                new DeltaField("p", DeltaPrimitive.STRING, false, Map.of()), new DeltaField("x", DeltaPrimitive.LONG)));
        assertThatThrownBy(() -> table.write(target(struct, ColumnMappingMode.NONE, "p"), COLUMNS, list("", 1)))
                .hasMessage("NULL value not allowed for NOT NULL column: p");
    }

    @Test
    void usersTextStaysTextInPaths() throws IOException {
        for (String value :
                List.of("a:b", "100%", "a+b c ", "../../x", "..", "a\nb\0", "%2F", "é😀", "?#\\", "é".repeat(5000))) {
            AddFile file = table.write(PARTITIONED, COLUMNS, list(value, 1)).getFirst();
            assertThat(file.partitionValues()).isEqualTo(Map.of("p", value));
            assertThat(table.path(file).getParent().getParent()).isEqualTo(folder.resolve("table"));
            assertThat(folder.resolve("table").resolve(URI.create(file.path()).getPath()))
                    .isRegularFile();
            assertThat(table.read(file, columns("x bigint"))).containsExactly(list(1L));
        }
        assertThat(table.write(PARTITIONED, COLUMNS, list("a:b", 1)).getFirst().path())
                .startsWith("p=a%253Ab/");
        assertThat(table.write(PARTITIONED, COLUMNS, list(null, 1)).getFirst().path())
                .startsWith("p=__HIVE_DEFAULT_PARTITION__/");
        WriteTarget randomized =
                configured(PARTITIONED, Map.of("delta.randomizeFilePrefixes", "true", "delta.randomPrefixLength", "5"));
        assertThat(table.write(randomized, COLUMNS, list("a", 1)).getFirst().path())
                .matches("[0-9a-z]{5}/part-.*");
    }

    @Test
    void partitionColumnsAreStoredOnRequest() throws IOException {
        AddFile file = table.write(
                        new WriteTarget(PARTITIONED.schema(), Map.of(), Set.of(), true, false), COLUMNS, list("a", 1))
                .getFirst();
        assertThat(table.read(file, COLUMNS)).containsExactly(list("a", 1L));
        assertThat(file.stats().orElseThrow()).doesNotContain("\"p\"");
    }

    @Test
    void everyRowLandsOnceThroughRollingAndEviction() throws IOException {
        Random random = new Random(1);
        TableWriter writer = table.writer(PARTITIONED, COLUMNS, settings(600, 3));
        List<List<Object>> expected = LongStream.range(0, 600)
                .mapToObj(id -> list("p" + random.nextInt(5), id))
                .toList();
        Lists.partition(expected, 150).forEach(rows -> writer.write(page(COLUMNS, rows.toArray(List<?>[]::new))));
        assertThat(writer.retainedBytes()).isPositive();
        List<AddFile> files = writer.finish();

        List<List<Object>> actual = new ArrayList<>();
        for (AddFile file : files) {
            List<List<Object>> rows = table.read(file, columns("x bigint"));
            assertThat(rows).isNotEmpty();
            rows.forEach(row -> actual.add(list(file.partitionValues().get("p"), row.getFirst())));
        }
        assertThat(actual).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(filesOnDisk()).hasSameSizeAs(files);
        assertThat(writer.writtenBytes())
                .isEqualTo(files.stream().mapToLong(AddFile::size).sum());
    }

    @Test
    void oneLargePageIsRolled() {
        TableWriter writer = table.writer(PARTITIONED, COLUMNS, settings(2000, 1));
        writer.write(page(
                COLUMNS, LongStream.range(0, 500).mapToObj(id -> list("a", id)).toArray(List<?>[]::new)));
        assertThat(writer.finish()).hasSizeBetween(3, 10);
    }

    @Test
    void eachOfMorePartitionsThanMayBeOpenGetsOneFile() throws IOException {
        Random random = new Random(2);
        TableWriter writer = table.writer(
                PARTITIONED, COLUMNS, settings(ParquetWriterOptions.builder().build(), CompressionCodec.SNAPPY));
        List<List<Object>> rows = LongStream.range(0, 3000)
                .mapToObj(id -> list("p" + random.nextInt(250), id))
                .toList();
        Lists.partition(rows, 200).forEach(some -> writer.write(page(COLUMNS, some.toArray(List<?>[]::new))));
        assertThat(filesOnDisk()).hasSize(100);
        List<AddFile> files = writer.finish();
        assertThat(files).hasSize(250);
        for (AddFile file : files) {
            assertThat(table.read(file, columns("x bigint")))
                    .isEqualTo(rows.stream()
                            .filter(row ->
                                    row.getFirst().equals(file.partitionValues().get("p")))
                            .map(row -> list(row.getLast()))
                            .toList());
        }
    }

    @Test
    void aLargeFileThatIsLeftBehindGivesUpItsPlace() throws IOException {
        TableWriter writer = table.writer(PARTITIONED, COLUMNS, settings(1 << 20, 2));
        writer.write(page(COLUMNS, list("a", 1)));
        for (String value : List.of("b", "c")) {
            writer.write(page(
                    COLUMNS,
                    LongStream.range(0, 20).mapToObj(id -> list(value, id)).toArray(List<?>[]::new)));
        }
        assertThat(filesOnDisk()).hasSize(3);
        assertThat(writer.finish())
                .extracting(file -> file.partitionValues().get("p"))
                .containsExactly("b", "a", "c");
    }

    @Test
    void onlyLargeIdleFilesAreClosed() {
        TableWriter writer = table.writer(PARTITIONED, COLUMNS, SETTINGS);
        for (int row = 0; row < 20; row++) {
            writer.write(page(COLUMNS, list("idle", row), list("busy", row)));
        }
        writer.write(page(COLUMNS, list("small", 1)));
        writer.closeIdleFiles();
        writer.write(page(COLUMNS, list("busy", 1)));
        writer.closeIdleFiles();
        writer.write(page(COLUMNS, list("idle", 1), list("busy", 1), list("small", 1)));
        assertThat(writer.finish())
                .extracting(file -> file.partitionValues().get("p"))
                .containsExactlyInAnyOrder("idle", "idle", "busy", "small");
    }

    @Test
    void noRowsMakeNoFiles() throws IOException {
        assertThat(table.write(target(COLUMNS), COLUMNS)).isEmpty();
        assertThat(filesOnDisk()).isEmpty();
    }

    @Test
    void abortRemovesOnlyItsOwnFiles() throws IOException {
        AddFile other = table.write(PARTITIONED, COLUMNS, list("a", 1)).getFirst();
        for (boolean finished : List.of(false, true)) {
            TableWriter writer = table.writer(PARTITIONED, COLUMNS, settings(1 << 20, 2));
            writer.write(page(COLUMNS, list("a", 1), list("b", 2)));
            if (finished) {
                writer.finish();
            }
            assertThat(filesOnDisk()).hasSize(3);
            writer.abort();
            writer.abort();
            assertThat(filesOnDisk()).containsExactly(table.path(other));
        }
    }

    @Test
    void aFailureNamesTheFile() throws IOException {
        Path obstacle = Files.createFile(
                Files.createDirectories(folder.resolve("table")).resolve("p=b"));
        TableWriter writer = table.writer(PARTITIONED, COLUMNS, SETTINGS);
        assertThatThrownBy(() -> writer.write(page(COLUMNS, list("a", 1), list("b", 2))))
                .hasMessageStartingWith("Cannot write the data file local:///table/p=b/part-")
                .hasFieldOrPropertyWithValue("errorCode", SLUICE_BAD_WRITE.toErrorCode());
        writer.abort();
        assertThat(filesOnDisk()).containsExactly(obstacle);
    }

    private List<String> partitionValues(String type, Object... values) {
        RowType input = columns("p " + type + ", x bigint");
        return table
                .write(
                        target(input, "p"),
                        input,
                        Arrays.stream(values).map(value -> list(value, 1)).toArray(List<?>[]::new))
                .stream()
                .map(file -> file.partitionValues().get("p"))
                .toList();
    }

    private List<Path> filesOnDisk() throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile).toList();
        }
    }
}
