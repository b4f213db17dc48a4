package dev.sluice.datafile.read;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.TypeMapping;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;

/**
 * What to read from a data file.
 *
 * @param columns data columns, fields inside them or paths of variants; they may overlap, but for a path and a struct around it
 * @param appendRowPosition adds a last channel with each row's position from the file's first row
 * @param predicate only skips: rows that do not match may still be returned. That of a variant's cast skips
 *     only where the cast converts all values.
 * @param domainCompactionThreshold the most values that ranges are expanded to for a Bloom filter
 */
public record ReadRequest(
        ColumnMappingMode mappingMode,
        List<ColumnRef> columns,
        boolean appendRowPosition,
        TupleDomain<ColumnRef> predicate,
        TypeMapping types,
        ParquetReaderOptions options,
        int domainCompactionThreshold) {
    public ReadRequest {
        columns = ImmutableList.copyOf(columns);
    }

    /** All rows, without their positions. */
    public static ReadRequest of(
            ColumnMappingMode mappingMode, List<ColumnRef> columns, TypeMapping types, ParquetReaderOptions options) {
        return new ReadRequest(mappingMode, columns, false, TupleDomain.all(), types, options, 1);
    }

    public ReadRequest withRowPositions() {
        return new ReadRequest(mappingMode, columns, true, predicate, types, options, domainCompactionThreshold);
    }
}
