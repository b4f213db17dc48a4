package dev.sluice.datafile.write;

import static com.google.common.base.Preconditions.checkArgument;

import io.trino.parquet.writer.ParquetWriterOptions;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.apache.parquet.format.CompressionCodec;

/**
 * What the catalog and the session say about new files.
 *
 * @param codec used unless the table names its own
 * @param idleFileMinBytes a smaller file stays open when idle
 * @param uploader sends a row group to storage while the next is encoded, which takes the memory of a second one
 */
public record WriterSettings(
        ParquetWriterOptions parquet,
        CompressionCodec codec,
        long targetFileBytes,
        long idleFileMinBytes,
        int maxOpenPartitions,
        String trinoVersion,
        Optional<Executor> uploader) {
    public WriterSettings {
        checkArgument(targetFileBytes > 0, "targetFileBytes must be positive");
        checkArgument(maxOpenPartitions > 0, "maxOpenPartitions must be positive");
    }

    public WriterSettings(
            ParquetWriterOptions parquet,
            CompressionCodec codec,
            long targetFileBytes,
            long idleFileMinBytes,
            int maxOpenPartitions,
            String trinoVersion) {
        this(parquet, codec, targetFileBytes, idleFileMinBytes, maxOpenPartitions, trinoVersion, Optional.empty());
    }
}
