package dev.sluice.optimizeprocedure.convert;

import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.footer.Footer;
import dev.sluice.datafile.read.DataFileRange;
import dev.sluice.datafile.read.FilePages;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TimeOutOfRangeException;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.schema.TypeWidening;
import io.trino.filesystem.Location;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.parquet.column.statistics.IntStatistics;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;

/**
 * Dates in one file and timestamps in another make a column of timestamps, which cannot hold every date. This reads the
 * dates that their footer does not prove near enough.
 */
final class MergedDates {
    /** Well inside the limit, since a change of calendar moves a date. */
    private static final long NEAR_DAYS = TypeWidening.LAST_TIMESTAMP_DAY / 2;

    private final Footers footers;
    private final TypeMapping types;
    private final Queue<Suspect> suspects = new ConcurrentLinkedQueue<>();

    private record Suspect(SourceFolder.Entry file, String column) {}

    MergedDates(Footers footers, TypeMapping types) {
        this.footers = footers;
        this.types = types;
    }

    /** Thread-safe. */
    void note(SourceFolder.Entry file, Footer footer) throws IOException {
        List<BlockMetadata> rowGroups = footer.rowGroups(0, Long.MAX_VALUE);
        footer.schema().children().stream()
                .filter(column -> mayHoldFarDate(column, rowGroups))
                .forEach(column -> suspects.add(new Suspect(file, column.name())));
    }

    private static boolean mayHoldFarDate(FileField field, List<BlockMetadata> rowGroups) {
        if (!field.children().isEmpty()) {
            return field.children().stream().anyMatch(child -> mayHoldFarDate(child, rowGroups));
        }
        return field.primitiveType().getLogicalTypeAnnotation() instanceof DateLogicalTypeAnnotation
                && !Footers.chunks(rowGroups, field).stream().allMatch(MergedDates::isNear);
    }

    private static boolean isNear(ColumnChunkMetadata chunk) {
        return Footers.isAllNull(chunk)
                || (chunk.getStatistics() instanceof IntStatistics days
                        && days.hasNonNullValue()
                        && days.getMin() > -NEAR_DAYS
                        && days.getMax() < NEAR_DAYS);
    }

    void check(DeltaStruct merged, Parallel parallel) {
        parallel.forEach(
                List.copyOf(suspects),
                suspect -> merged.field(suspect.column())
                        .filter(column -> column.type().anyMatch(DeltaPrimitive.TIMESTAMP_NTZ::equals))
                        .ifPresent(column -> read(suspect.file(), ColumnRef.of(column, ColumnMappingMode.NONE))));
    }

    private void read(SourceFolder.Entry file, ColumnRef column) {
        Location location = footers.folder().locate(file);
        DataFileRange range = DataFileRange.whole(location, file.size(), file.modifiedMillis(), OptionalLong.empty());
        ReadRequest request = ReadRequest.of(ColumnMappingMode.NONE, List.of(column), types, footers.options());
        try {
            new FilePages(footers.folder().storage().fileSystem(), request, MemoryContext.NO_LIMIT)
                    .forEach(range, () -> false, SourcePage::getPage);
        } catch (TimeOutOfRangeException e) {
            throw Footers.misfit(
                    location,
                    "%s holds timestamps in another file, and here the date %s, which no timestamp can hold"
                            .formatted(column.displayName(), e.value()));
        }
    }
}
