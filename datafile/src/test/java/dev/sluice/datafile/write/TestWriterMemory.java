package dev.sluice.datafile.write;

import static dev.sluice.datafile.write.WrittenTable.columns;
import static dev.sluice.datafile.write.WrittenTable.list;
import static dev.sluice.datafile.write.WrittenTable.page;
import static dev.sluice.datafile.write.WrittenTable.target;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import dev.sluice.datafile.memory.WriteMemory;
import dev.sluice.log.action.AddFile;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.type.RowType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writers in far less memory than their open files would take. */
class TestWriterMemory {
    private static final long LIMIT = 4 << 20;
    private static final WriterSettings SETTINGS =
            WrittenTable.settings(ParquetWriterOptions.builder().build(), CompressionCodec.SNAPPY);

    private final WriteMemory pool = new WriteMemory(LIMIT);
    private final Random random = new Random(22);

    @TempDir
    Path folder;

    @Test
    void manyWidePartitionsGetOneFileEach() throws IOException {
        // Their files would take 20 MB.
        assertThat(write(100, 300, 100, row -> row % 100)).hasSize(100);
    }

    @Test
    void filesThatOutgrowTheMemoryArePausedAndGoOnLater() throws IOException {
        List<AddFile> files = write(4, 150_000, 1000, _ -> random.nextInt(10));
        assertThat(files).hasSize(10);
        for (AddFile file : files) {
            assertThat(new WrittenTable(folder).footer(file).getRow_groups()).hasSizeBetween(1, 4);
        }
    }

    @Test
    void oneLargeFileEndsItsRowGroupsSooner() throws IOException {
        List<AddFile> files = write(4, 100_000, 1000, _ -> 0);
        assertThat(files).hasSize(1);
        assertThat(new WrittenTable(folder).footer(files.getFirst()).getRow_groups())
                .hasSizeBetween(2, 10);
    }

    @Test
    void heldRowsKeepNestedValues() throws IOException {
        String stored = "s row(a varchar, b array(bigint)), m map(varchar, double), d decimal(30, 2)";
        RowType input = columns("p integer, " + stored);
        WrittenTable table = new WrittenTable(folder);
        TableWriter writer = table.writer(target(input, "p"), input, SETTINGS, new WriteMemory(1));
        writer.write(page(input, list(1, list("x", list(1, null)), Map.of("k", 0.5), null)));
        writer.write(page(input, list(1, null, null, null)));
        assertThat(writer.writtenBytes()).isZero();
        assertThat(table.read(writer.finish().getFirst(), columns(stored)))
                .containsExactly(list(list("x", list(1L, null)), Map.of("k", 0.5), null), list(null, null, null));
    }

    @Test
    void writersShareTheMemory() {
        RowType input = columns("p bigint, " + numbers(200));
        List<TableWriter> writers = IntStream.range(0, 30)
                .mapToObj(_ -> new WrittenTable(folder).writer(target(input, "p"), input, SETTINGS, pool))
                .toList();
        writers.forEach(writer -> writer.write(page(input, row(1, 200), row(2, 200))));
        // The files would take 24 MB. Each writer may hold a few rows whatever the pool says.
        assertThat(pool.peak()).isLessThan(LIMIT + LIMIT / 2);
        writers.forEach(writer -> assertThat(writer.finish()).hasSize(2));
        assertThat(pool.used()).isZero();
    }

    @Test
    void anAbortGivesAllMemoryBack() {
        RowType input = columns("p bigint, " + numbers(40));
        TableWriter writer = new WrittenTable(folder).writer(target(input, "p"), input, SETTINGS, pool);
        writer.write(
                page(input, IntStream.range(0, 50).mapToObj(p -> row(p, 40)).toArray(List<?>[]::new)));
        assertThat(pool.used()).isPositive();
        writer.abort();
        assertThat(pool.used()).isZero();
    }

    /** Checks the memory after each page, and that each partition reads back in the order in which it was written. */
    private List<AddFile> write(int width, int rowCount, int rowsPerPage, IntUnaryOperator partition)
            throws IOException {
        RowType input = columns("p bigint, " + numbers(width));
        WrittenTable table = new WrittenTable(folder);
        List<List<Object>> rows = IntStream.range(0, rowCount)
                .mapToObj(row -> row(partition.applyAsInt(row), width))
                .toList();
        TableWriter writer = table.writer(target(input, "p"), input, SETTINGS, pool);
        for (List<List<Object>> some : Lists.partition(rows, rowsPerPage)) {
            writer.write(page(input, some.toArray(List<?>[]::new)));
            assertThat(writer.retainedBytes()).isBetween(pool.used(), pool.used() + 50_000);
            assertThat(pool.peak()).isLessThanOrEqualTo(LIMIT + LIMIT / 4);
        }
        List<AddFile> files = writer.finish();
        assertThat(pool.used()).isZero();
        assertThat(pool.peak()).isLessThan(2 * LIMIT);

        ListMultimap<String, List<Object>> expected = ArrayListMultimap.create();
        rows.forEach(row -> expected.put(row.getFirst().toString(), row.subList(1, row.size())));
        ListMultimap<String, List<Object>> actual = ArrayListMultimap.create();
        for (AddFile file : files) {
            actual.putAll(file.partitionValues().get("p"), table.read(file, columns(numbers(width))));
        }
        assertThat(actual).isEqualTo(expected);
        return files;
    }

    private List<Object> row(long partition, int width) {
        return new ArrayList<>(
                Stream.concat(Stream.of(partition), random.longs(width).boxed()).toList());
    }

    private static String numbers(int width) {
        return IntStream.range(0, width)
                .mapToObj(column -> "c" + column + " bigint")
                .collect(joining(", "));
    }
}
