package dev.sluice.datafile.write;

import static dev.sluice.datafile.write.WrittenTable.columns;
import static dev.sluice.datafile.write.WrittenTable.list;
import static dev.sluice.datafile.write.WrittenTable.page;
import static dev.sluice.datafile.write.WrittenTable.target;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.datafile.index.IndexKind;
import dev.sluice.log.action.AddFile;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.spi.type.RowType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What other engines find beside the rows. */
class TestWrittenFooters {
    @TempDir
    Path folder;

    @Test
    void tellsSparkThatOldDatesAreProleptic() throws IOException {
        WrittenTable table = new WrittenTable(folder);
        RowType columns = columns("days array(date)");
        AddFile file =
                Iterables.getOnlyElement(table.write(target(columns), columns, list(list(LocalDate.of(1000, 1, 1)))));
        assertThat(table.footer(file).getKey_value_metadata())
                .containsExactly(new KeyValue("org.apache.spark.version").setValue("3.1.0"));
    }

    @Test
    void sizesBloomFiltersByTheirValues() throws IOException {
        WrittenTable table = new WrittenTable(folder);
        RowType columns = columns("id bigint");
        WriteTarget target = WrittenTable.configured(
                target(columns),
                Map.of(IndexKind.BLOOM.property(), IndexDefinitions.propertyValue(List.of(List.of("id")))));
        for (int rows : List.of(1, 30, 1000, 20_000)) {
            TableWriter writer = table.writer(
                    target,
                    columns,
                    WrittenTable.settings(ParquetWriterOptions.builder().build(), CompressionCodec.SNAPPY));
            writer.write(page(
                    columns, LongStream.range(0, rows).mapToObj(id -> list(id)).toArray(List<?>[]::new)));
            AddFile file = Iterables.getOnlyElement(writer.finish());
            assertThat(file.size()).isLessThan(400 + 12L * rows);

            BloomFilter filter = firstFilter(table.path(file));
            assertThat(filter.getBitsetSize()).isLessThanOrEqualTo(32 + 3 * rows);
            assertThat(passing(filter, LongStream.range(0, rows))).isEqualTo(rows);
            assertThat(passing(filter, LongStream.range(-10_000, 0))).isLessThan(150);
        }
    }

    private static long passing(BloomFilter filter, LongStream values) {
        return values.filter(value -> filter.findHash(filter.hash(value))).count();
    }

    private static BloomFilter firstFilter(Path file) throws IOException {
        try (ParquetFileReader reader = ParquetFileReader.open(
                new LocalInputFile(file),
                ParquetReadOptions.builder(new PlainParquetConfiguration()).build())) {
            return reader.readBloomFilter(
                    reader.getRowGroups().getFirst().getColumns().getFirst());
        }
    }
}
