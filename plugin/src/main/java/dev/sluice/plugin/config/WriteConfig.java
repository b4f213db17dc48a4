package dev.sluice.plugin.config;

import dev.sluice.log.schema.ColumnMappingMode;
import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import jakarta.validation.constraints.Min;

/** How files and new tables are written. */
public final class WriteConfig {
    /** A writer holds a row group in memory. More rows than this make its columns no cheaper to read. */
    public static final int ROW_GROUP_ROWS = 1 << 20;

    public enum Codec {
        NONE,
        SNAPPY,
        ZSTD,
        GZIP
    }

    private Codec compressionCodec = Codec.ZSTD;
    private DataSize targetMaxFileSize = DataSize.of(1024, DataSize.Unit.MEGABYTE);
    private DataSize idleWriterMinFileSize = DataSize.of(16, DataSize.Unit.MEGABYTE);
    private int maxPartitionsPerWriter = 100;
    private long checkpointInterval = 10;
    private boolean checkpointRowStatistics = true;
    private boolean deletionVectorsEnabled;
    private ColumnMappingMode defaultColumnMappingMode = ColumnMappingMode.NONE;

    public Codec getCompressionCodec() {
        return compressionCodec;
    }

    @Config("delta.compression-codec")
    @ConfigDescription("Compression of data files")
    public void setCompressionCodec(Codec value) {
        compressionCodec = value;
    }

    public DataSize getTargetMaxFileSize() {
        return targetMaxFileSize;
    }

    @Config("delta.target-max-file-size")
    @ConfigDescription("Size at which a data file is ended")
    public void setTargetMaxFileSize(DataSize value) {
        targetMaxFileSize = value;
    }

    public DataSize getIdleWriterMinFileSize() {
        return idleWriterMinFileSize;
    }

    @Config("delta.idle-writer-min-file-size")
    @ConfigDescription("Size from which the file of an idle writer may be ended")
    public void setIdleWriterMinFileSize(DataSize value) {
        idleWriterMinFileSize = value;
    }

    @Min(1)
    public int getMaxPartitionsPerWriter() {
        return maxPartitionsPerWriter;
    }

    @Config("delta.max-partitions-per-writer")
    @ConfigDescription("Files that one writer keeps open. Rows of further partitions wait until the end")
    public void setMaxPartitionsPerWriter(int value) {
        maxPartitionsPerWriter = value;
    }

    @Min(1)
    public long getCheckpointInterval() {
        return checkpointInterval;
    }

    @Config("delta.default-checkpoint-writing-interval")
    @ConfigDescription("Commits between checkpoints, for tables that do not say")
    public void setCheckpointInterval(long value) {
        checkpointInterval = value;
    }

    public boolean isCheckpointRowStatistics() {
        return checkpointRowStatistics;
    }

    @Config("delta.checkpoint-row-statistics-writing.enabled")
    @ConfigDescription("Write struct statistics into checkpoints, for tables that do not say")
    public void setCheckpointRowStatistics(boolean value) {
        checkpointRowStatistics = value;
    }

    public boolean isDeletionVectorsEnabled() {
        return deletionVectorsEnabled;
    }

    @Config("delta.deletion-vectors-enabled")
    @ConfigDescription("Whether new tables have deletion vectors")
    public void setDeletionVectorsEnabled(boolean value) {
        deletionVectorsEnabled = value;
    }

    public ColumnMappingMode getDefaultColumnMappingMode() {
        return defaultColumnMappingMode;
    }

    @Config("delta.default-column-mapping-mode")
    @ConfigDescription("Column mapping of new tables")
    public void setDefaultColumnMappingMode(ColumnMappingMode value) {
        defaultColumnMappingMode = value;
    }
}
