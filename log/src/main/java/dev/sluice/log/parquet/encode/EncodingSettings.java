package dev.sluice.log.parquet.encode;

import io.trino.parquet.writer.ParquetWriterOptions;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.CompressionCodec;

/** @param bloomFiltered the paths of the leaves that get a Bloom filter */
public record EncodingSettings(ParquetWriterOptions options, CompressionCodec codec, Set<List<String>> bloomFiltered) {
    /** The one switch for readers that know only the encodings of Parquet 1.0. */
    boolean usesDeltas() {
        return options.isUseDeltaLengthByteArrayEncoding();
    }
}
