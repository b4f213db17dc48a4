package dev.sluice.datafile.read;

import static dev.sluice.datafile.read.ParquetFile.of;
import static dev.sluice.datafile.read.ParquetFile.write;
import static dev.sluice.datafile.read.Scan.column;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;
import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.schema.ColumnRef;
import io.airlift.units.DataSize;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestDataFileReader {
    private static final ColumnRef ID = column("id", LONG);
    private static final ColumnRef TEXT = column("text", STRING);
    private static final ParquetReaderOptions PIECEMEAL = ParquetReaderOptions.builder()
            .withSmallFileThreshold(DataSize.ofBytes(0))
            .withMaxMergeDistance(DataSize.ofBytes(0))
            .withMaxBufferSize(DataSize.ofBytes(333))
            .build();

    @TempDir
    Path directory;

    private Path file;

    @BeforeEach
    void writeFile() {
        file = write(
                directory,
                "required int32 id; optional binary text (STRING);",
                writer -> writer.withRowGroupRowCountLimit(250)
                        .withPageRowCountLimit(100)
                        .withDictionaryEncoding(false),
                IntStream.range(0, 1000)
                        .mapToObj(row -> of(row, "text of row " + row))
                        .toList());
    }

    @Test
    void readsNoRowGroupWhoseRowsAreAllDeleted() {
        Scan scan = new Scan(file, ID);
        scan.deleted = DeletionVector.firstRows(1000).minus(DeletionVector.of(700));
        assertThat(scan.rows()).containsExactly("700");
        assertThat(scan.metric("rowGroupsRead")).isEqualTo(1);
        assertThat(scan.metric("rowsDeletedByVector")).isEqualTo(999);
    }

    @Test
    void givesEachLiveRowToOneSplit() {
        DeletionVector deleted =
                DeletionVector.of(LongStream.concat(LongStream.range(200, 520), LongStream.of(0, 700, 999))
                        .toArray());
        List<String> rows = new ArrayList<>();
        long counted = 0;
        long deletedCount = 0;
        for (long start = 0; start < file.toFile().length(); start += 4000) {
            Scan scan = new Scan(file, ID);
            Scan count = new Scan(file);
            for (Scan split : List.of(scan, count)) {
                split.start = start;
                split.length = 4000;
                split.deleted = deleted;
            }
            scan.positions = true;
            rows.addAll(scan.rows());
            counted += count.rows().size();
            deletedCount += scan.metric("rowsDeletedByVector");
        }
        assertThat(rows)
                .isEqualTo(LongStream.range(0, 1000)
                        .filter(row -> !deleted.contains(row))
                        .mapToObj(row -> row + " | " + row)
                        .toList());
        assertThat(counted).isEqualTo(677);
        assertThat(deletedCount).isEqualTo(323);
    }

    @Test
    void selectsPositionsOfLoadedAndUnloadedColumns() throws IOException {
        Scan scan = new Scan(file, ID, TEXT, column("gone", LONG));
        scan.positions = true;
        scan.deleted = DeletionVector.of(8);
        try (ConnectorPageSource source = scan.open()) {
            // Batches double from one row, so the fourth has rows 7 to 14.
            SourcePage page = Stream.generate(source::getNextSourcePage)
                    .skip(3)
                    .findFirst()
                    .orElseThrow();
            page.getBlock(0);
            page.selectPositions(new int[] {-1, -1, -1, -1, -1, -1, 1, 6}, 6, 2);
            assertThat(scan.rows(page.getPage()))
                    .containsExactly("9 | text of row 9 | null | 9", "14 | text of row 14 | null | 14");
        }
    }

    @Test
    void readsOnlyTheColumnsThatAreAskedFor() throws IOException {
        AtomicLong memory = new AtomicLong();
        Scan scan = new Scan(file, ID, TEXT);
        scan.options = ParquetReaderOptions.builder(PIECEMEAL)
                .withFooterReadSize(DataSize.ofBytes(8))
                .build();
        scan.deleted = DeletionVector.of(500);
        scan.memory = memory::set;
        try (ConnectorPageSource source = scan.open()) {
            while (!source.isFinished()) {
                SourcePage page = source.getNextSourcePage();
                if (page != null) {
                    page.getBlock(0);
                    assertThat(memory).hasValueGreaterThan(0);
                }
            }
            assertThat(source.getCompletedBytes()).isBetween(4000L, 6000L);
            assertThat(source.getCompletedPositions()).hasValue(1000);
        }
        assertThat(memory).hasValue(0);
    }

    @Test
    void refusesAFileThatDisagreesWithTheLog() {
        Scan scan = new Scan(file);
        scan.expectedRowCount = OptionalLong.of(999);
        scan.assertFails(SLUICE_BAD_DATA, "has 1000 rows, but the log says 999");
        scan.expectedRowCount = OptionalLong.of(1000);
        scan.deleted = DeletionVector.of(1000);
        scan.assertFails(SLUICE_BAD_DATA, "deletes the row at position 1000");
    }

    @Test
    void refusesDamagedAndMissingFiles() throws IOException {
        byte[] sound = Files.readAllBytes(file);
        for (ParquetReaderOptions options : List.of(ParquetReaderOptions.defaultOptions(), PIECEMEAL)) {
            Files.write(file, sound);
            Scan scan = new Scan(file, ID, TEXT);
            scan.options = options;
            assertThat(scan.rows()).hasSize(1000);

            byte[] flipped = sound.clone();
            flipped[wrappedBuffer(sound).indexOf(utf8Slice("row 678"))] ^= 1;
            Files.write(file, flipped);
            scan.assertFails(SLUICE_BAD_DATA, "does not match its checksum");
            for (int length : List.of(0, 5, sound.length / 2, sound.length - 1)) {
                Files.write(file, Arrays.copyOf(sound, length));
                scan.assertFails(SLUICE_BAD_DATA, "is corrupt");
            }
            Files.delete(file);
            scan.assertFails(SLUICE_MISSING_FILE, "is missing");
        }
    }

    @Test
    void refusesARowGroupThatNoSplitWouldTake() throws IOException {
        ParquetFile.editFooter(
                file,
                footer -> footer.getRow_groups()
                        .getLast()
                        .getColumns()
                        .getFirst()
                        .getMeta_data()
                        .setData_page_offset(1 << 20));
        new Scan(file, ID).assertFails(SLUICE_BAD_DATA, "starts at byte 1048576");
    }
}
