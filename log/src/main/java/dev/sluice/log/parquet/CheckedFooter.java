package dev.sluice.log.parquet;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static io.airlift.slice.Slices.utf8Slice;

import io.airlift.slice.Slice;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.reader.MetadataReader;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.Optional;

/**
 * A Parquet footer that has passed its checksum, if it has one.
 *
 * @param seal what the rest of the file must be checked against
 */
public record CheckedFooter(ParquetMetadata metadata, Optional<FileSeal> seal) {
    private static final Slice ENCRYPTED_MAGIC = utf8Slice("PARE");

    public static CheckedFooter read(ParquetDataSource source, ParquetReaderOptions options) throws IOException {
        Slice tail = MetadataReader.readFooterBytes(source, options);
        Optional<FileSeal> seal = FileSeal.ofFooter(tail, source.getId().toString());
        if (tail.slice(tail.length() - ENCRYPTED_MAGIC.length(), ENCRYPTED_MAGIC.length())
                .equals(ENCRYPTED_MAGIC)) {
            throw encrypted(source);
        }
        ParquetMetadata metadata = parse(source, tail);
        if (metadata.getParquetMetadata().isSetEncryption_algorithm()) {
            throw encrypted(source);
        }
        return new CheckedFooter(metadata, seal);
    }

    private static TrinoException encrypted(ParquetDataSource source) {
        return new TrinoException(
                SLUICE_UNSUPPORTED_FEATURE,
                "The file %s uses Parquet's own encryption, which is not supported: have its writer rewrite it without"
                        .formatted(source.getId()));
    }

    private static ParquetMetadata parse(ParquetDataSource source, Slice tail) throws IOException {
        try {
            return MetadataReader.parseFooter(
                    source.getId(), source.getEstimatedSize(), tail, Optional.empty(), Optional.empty());
        } catch (RuntimeException e) {
            return new ParquetMetadata(
                    UnknownLogicalTypes.removeFrom(tail).orElseThrow(() -> e), source.getId(), Optional.empty());
        }
    }
}
