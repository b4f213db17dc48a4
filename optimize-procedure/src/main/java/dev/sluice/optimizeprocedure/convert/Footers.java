package dev.sluice.optimizeprocedure.convert;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_BAD_DATA;

import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.footer.Footer;
import dev.sluice.datafile.footer.SchemaMismatchException;
import dev.sluice.log.error.Failures;
import dev.sluice.log.parquet.PageCodecs;
import dev.sluice.log.parquet.ParquetSource;
import io.airlift.units.DataSize;
import io.trino.filesystem.Location;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** Reads the footers of a folder's files. It refuses a file whose pages could not be read, and an error names the file. */
public record Footers(SourceFolder folder, ParquetReaderOptions options) {
    public Footers {
        options = ParquetReaderOptions.builder(options)
                .withSmallFileThreshold(DataSize.ofBytes(0))
                .build();
    }

    public interface Inspection<T> {
        T of(Footer footer) throws IOException;
    }

    public <T> T inspect(SourceFolder.Entry file, Inspection<T> inspection) {
        Location location = folder.locate(file);
        Footer footer;
        try (ParquetSource source = new ParquetSource(
                folder.storage().fileSystem().newInputFile(location, file.size()), file.size(), options)) {
            footer = Footer.read(source, options);
            for (BlockMetadata rowGroup : footer.rowGroups(0, Long.MAX_VALUE)) {
                rowGroup.columns().forEach(chunk -> PageCodecs.checkReadable(source.getId(), chunk));
            }
        } catch (IOException | RuntimeException e) {
            throw Failures.readFailure("Parquet file", location, SLUICE_BAD_DATA, e);
        }
        try {
            return inspection.of(footer);
        } catch (IOException | SchemaMismatchException | IllegalArgumentException e) {
            throw misfit(location, e.getMessage());
        }
    }

    public static TrinoException misfit(Location file, String reason) {
        return new TrinoException(SLUICE_BAD_DATA, "The file %s does not fit the table: %s".formatted(file, reason));
    }

    /** The chunks of a leaf, one for each row group. */
    static List<ColumnChunkMetadata> chunks(List<BlockMetadata> rowGroups, FileField leaf) {
        ColumnPath path = ColumnPath.get(leaf.descriptor().getPath());
        return rowGroups.stream()
                .map(group -> group.columns().stream()
                        .filter(chunk -> chunk.getPath().equals(path))
                        .findFirst()
                        .orElseThrow())
                .toList();
    }

    /** Whether the statistics say that a column has no value. */
    public static boolean isAllNull(Footer footer, FileField column) throws IOException {
        return column.isPrimitive()
                && chunks(footer.rowGroups(0, Long.MAX_VALUE), column).stream().allMatch(Footers::isAllNull);
    }

    static boolean isAllNull(ColumnChunkMetadata chunk) {
        return chunk.getStatistics().isNumNullsSet()
                && chunk.getStatistics().getNumNulls() == chunk.getValueCount()
                && !chunk.getStatistics().hasNonNullValue();
    }
}
