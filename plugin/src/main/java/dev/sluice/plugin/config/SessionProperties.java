package dev.sluice.plugin.config;

import static dev.sluice.plugin.config.PropertyKinds.choice;
import static dev.sluice.plugin.config.PropertyKinds.duration;
import static dev.sluice.plugin.config.PropertyKinds.size;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.integerProperty;
import static java.util.Objects.requireNonNullElse;

import com.google.inject.Inject;
import dev.sluice.datafile.write.WriterSettings;
import io.airlift.units.DataSize;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.writer.ParquetWriterOptions;
import io.trino.plugin.base.session.SessionPropertiesProvider;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import io.trino.plugin.hive.parquet.ParquetWriterConfig;
import io.trino.spi.NodeVersion;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import jakarta.annotation.Nullable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.format.CompressionCodec;

public final class SessionProperties implements SessionPropertiesProvider {
    private static final String FILE_PRUNING = "file_pruning_enabled";
    private static final String DYNAMIC_FILTER_WAIT = "dynamic_filtering_wait_timeout";
    private static final String MAX_SPLIT_SIZE = "max_split_size";
    private static final String MAX_FILES_PER_SPLIT = "max_files_per_split";
    private static final String MIN_SPLITS_PER_WORKER = "min_splits_per_worker";
    private static final String PROJECTION_PUSHDOWN = "projection_pushdown_enabled";
    private static final String PARTITION_FILTER_REQUIRED = "query_partition_filter_required";
    private static final String STATISTICS = "statistics_enabled";
    private static final String READ_BLOCK_SIZE = "parquet_max_read_block_size";
    private static final String READ_BLOCK_ROWS = "parquet_max_read_block_row_count";
    private static final String SMALL_FILE_THRESHOLD = "parquet_small_file_threshold";
    private static final String USE_COLUMN_INDEX = "parquet_use_column_index";
    private static final String IGNORE_STATISTICS = "parquet_ignore_statistics";
    private static final String VECTORIZED_DECODING = "parquet_vectorized_decoding_enabled";
    private static final String CODEC = "compression_codec";
    private static final String TARGET_FILE_SIZE = "target_max_file_size";
    private static final String IDLE_FILE_SIZE = "idle_writer_min_file_size";
    private static final String ROW_GROUP_SIZE = "parquet_writer_row_group_size";
    private static final String OLD_ROW_GROUP_SIZE = "parquet_writer_block_size";
    private static final String ROW_GROUP_ROWS = "parquet_writer_row_group_max_row_count";
    private static final String OLD_ROW_GROUP_ROWS = "parquet_writer_block_row_count";
    private static final String PAGE_SIZE = "parquet_writer_page_size";
    private static final String PAGE_VALUES = "parquet_writer_page_value_count";
    private static final String BATCH_SIZE = "parquet_writer_batch_size";

    private final List<PropertyMetadata<?>> all;
    private final ParquetReaderOptions readerDefaults;
    private final boolean deltaLengthEncoding;
    private final int maxOpenPartitions;
    private final String trinoVersion;

    @Inject
    SessionProperties(
            ScanConfig scan,
            WriteConfig write,
            ParquetReaderConfig reader,
            ParquetWriterConfig writer,
            NodeVersion version) {
        readerDefaults = reader.toParquetReaderOptions();
        deltaLengthEncoding = writer.isDeltaLengthByteArrayEncodingEnabled();
        maxOpenPartitions = write.getMaxPartitionsPerWriter();
        trinoVersion = version.toString();
        all = Stream.of(scanProperties(scan), readerProperties(reader), writerProperties(write, writer))
                .flatMap(List::stream)
                .toList();
    }

    private static List<PropertyMetadata<?>> scanProperties(ScanConfig scan) {
        return List.of(
                booleanProperty(
                        FILE_PRUNING,
                        "Skip files, row groups and pages that cannot match; off for comparison and diagnosis",
                        true,
                        false),
                duration(
                        DYNAMIC_FILTER_WAIT,
                        "How long a scan waits for dynamic filters; by default it follows the table's size",
                        scan.getDynamicFilteringWaitTimeout().orElse(null)),
                size(MAX_SPLIT_SIZE, "Larger files are read in several splits", scan.getMaxSplitSize(), "1B", "1PB"),
                count(
                        MAX_FILES_PER_SPLIT,
                        "How many tiny files one split may read; 1 combines none",
                        scan.getMaxFilesPerSplit(),
                        1,
                        ScanConfig.MOST_FILES_PER_SPLIT),
                count(
                        MIN_SPLITS_PER_WORKER,
                        "Tiny files are combined only so far as leaves each worker this many splits",
                        scan.getMinSplitsPerWorker(),
                        1,
                        Integer.MAX_VALUE),
                booleanProperty(
                        PROJECTION_PUSHDOWN,
                        "Read only the needed fields of a row",
                        scan.isProjectionPushdownEnabled(),
                        false),
                booleanProperty(
                        PARTITION_FILTER_REQUIRED,
                        "Refuse a scan without a filter on a partition column",
                        scan.isPartitionFilterRequired(),
                        false),
                booleanProperty(
                        "load_metadata_from_checksum_file",
                        "Has no effect; accepted for scripts that set it",
                        true,
                        true),
                booleanProperty(STATISTICS, "Give statistics to the optimizer", scan.isStatisticsEnabled(), false));
    }

    private static List<PropertyMetadata<?>> readerProperties(ParquetReaderConfig reader) {
        return List.of(
                size(
                        READ_BLOCK_SIZE,
                        "Parquet: largest page handed to the engine",
                        reader.getMaxReadBlockSize(),
                        "1B",
                        "2GB"),
                count(
                        READ_BLOCK_ROWS,
                        "Parquet: most rows in a page handed to the engine",
                        reader.getMaxReadBlockRowCount(),
                        128,
                        65_536),
                size(
                        SMALL_FILE_THRESHOLD,
                        "Parquet: a smaller file is read with one request",
                        reader.getSmallFileThreshold(),
                        "0B",
                        ParquetReaderConfig.PARQUET_READER_MAX_SMALL_FILE_THRESHOLD),
                booleanProperty(
                        USE_COLUMN_INDEX, "Parquet: skip pages by the page index", reader.isUseColumnIndex(), false),
                booleanProperty(
                        IGNORE_STATISTICS,
                        "Parquet: ignore the statistics inside files",
                        reader.isIgnoreStatistics(),
                        false),
                booleanProperty(
                        VECTORIZED_DECODING,
                        "Parquet: decode with vector instructions",
                        reader.isVectorizedDecodingEnabled(),
                        false));
    }

    private static List<PropertyMetadata<?>> writerProperties(WriteConfig write, ParquetWriterConfig writer) {
        return List.of(
                choice(CODEC, "Compression of data files", WriteConfig.Codec.class, write.getCompressionCodec()),
                size(TARGET_FILE_SIZE, "Size at which a data file is ended", write.getTargetMaxFileSize()),
                size(
                        IDLE_FILE_SIZE,
                        "Size from which the file of an idle writer may be ended",
                        write.getIdleWriterMinFileSize()),
                size(
                        ROW_GROUP_SIZE,
                        "Parquet: size of a row group",
                        writer.getRowGroupSize(),
                        "1B",
                        ParquetWriterConfig.PARQUET_WRITER_MAX_ROW_GROUP_SIZE),
                size(
                        OLD_ROW_GROUP_SIZE,
                        "The earlier name of " + ROW_GROUP_SIZE,
                        null,
                        "1B",
                        ParquetWriterConfig.PARQUET_WRITER_MAX_ROW_GROUP_SIZE),
                count(
                        ROW_GROUP_ROWS,
                        "Parquet: most rows in a row group",
                        writer.getRowGroupMaxRowCount(),
                        ParquetWriterConfig.PARQUET_WRITER_MIN_ROW_GROUP_ROW_COUNT,
                        Integer.MAX_VALUE),
                count(
                        OLD_ROW_GROUP_ROWS,
                        "Another name of " + ROW_GROUP_ROWS,
                        null,
                        ParquetWriterConfig.PARQUET_WRITER_MIN_ROW_GROUP_ROW_COUNT,
                        Integer.MAX_VALUE),
                size(
                        PAGE_SIZE,
                        "Parquet: size of a page",
                        writer.getPageSize(),
                        ParquetWriterConfig.PARQUET_WRITER_MIN_PAGE_SIZE,
                        ParquetWriterConfig.PARQUET_WRITER_MAX_PAGE_SIZE),
                count(
                        PAGE_VALUES,
                        "Parquet: most values in a page",
                        writer.getPageValueCount(),
                        ParquetWriterConfig.PARQUET_WRITER_MIN_PAGE_VALUE_COUNT,
                        ParquetWriterConfig.PARQUET_WRITER_MAX_PAGE_VALUE_COUNT),
                count(
                        BATCH_SIZE,
                        "Parquet: rows written between checks of the sizes",
                        writer.getBatchSize(),
                        1,
                        Integer.MAX_VALUE));
    }

    private static PropertyMetadata<Integer> count(
            String name, String description, @Nullable Integer defaultValue, int min, int max) {
        return integerProperty(
                name,
                description,
                defaultValue,
                value -> {
                    if (value < min || value > max) {
                        throw new TrinoException(
                                INVALID_SESSION_PROPERTY,
                                "%s must be between %s and %s: %s".formatted(name, min, max, value));
                    }
                },
                false);
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return all;
    }

    public static boolean isFilePruningEnabled(ConnectorSession session) {
        return session.getProperty(FILE_PRUNING, Boolean.class);
    }

    public static Optional<Duration> dynamicFilterWait(ConnectorSession session) {
        return Optional.ofNullable(session.getProperty(DYNAMIC_FILTER_WAIT, io.airlift.units.Duration.class))
                .map(io.airlift.units.Duration::toJavaTime);
    }

    public static long maxSplitBytes(ConnectorSession session) {
        return session.getProperty(MAX_SPLIT_SIZE, DataSize.class).toBytes();
    }

    public static int maxFilesPerSplit(ConnectorSession session) {
        return session.getProperty(MAX_FILES_PER_SPLIT, Integer.class);
    }

    public static int minSplitsPerWorker(ConnectorSession session) {
        return session.getProperty(MIN_SPLITS_PER_WORKER, Integer.class);
    }

    public static boolean isProjectionPushdownEnabled(ConnectorSession session) {
        return session.getProperty(PROJECTION_PUSHDOWN, Boolean.class);
    }

    public static boolean isPartitionFilterRequired(ConnectorSession session) {
        return session.getProperty(PARTITION_FILTER_REQUIRED, Boolean.class);
    }

    public static boolean isStatisticsEnabled(ConnectorSession session) {
        return session.getProperty(STATISTICS, Boolean.class);
    }

    public ParquetReaderOptions readerOptions(ConnectorSession session) {
        return ParquetReaderOptions.builder(readerDefaults)
                .withMaxReadBlockSize(session.getProperty(READ_BLOCK_SIZE, DataSize.class))
                .withMaxReadBlockRowCount(session.getProperty(READ_BLOCK_ROWS, Integer.class))
                .withSmallFileThreshold(session.getProperty(SMALL_FILE_THRESHOLD, DataSize.class))
                .withUseColumnIndex(session.getProperty(USE_COLUMN_INDEX, Boolean.class))
                .withIgnoreStatistics(session.getProperty(IGNORE_STATISTICS, Boolean.class))
                .withVectorizedDecodingEnabled(session.getProperty(VECTORIZED_DECODING, Boolean.class))
                .build();
    }

    public WriterSettings writerSettings(ConnectorSession session) {
        ParquetWriterOptions parquet = ParquetWriterOptions.builder()
                .setMaxBlockSize(requireNonNullElse(
                        session.getProperty(OLD_ROW_GROUP_SIZE, DataSize.class),
                        session.getProperty(ROW_GROUP_SIZE, DataSize.class)))
                .setMaxRowGroupRowCount(requireNonNullElse(
                        session.getProperty(OLD_ROW_GROUP_ROWS, Integer.class),
                        session.getProperty(ROW_GROUP_ROWS, Integer.class)))
                .setMaxPageSize(session.getProperty(PAGE_SIZE, DataSize.class))
                .setMaxPageValueCount(session.getProperty(PAGE_VALUES, Integer.class))
                .setBatchSize(session.getProperty(BATCH_SIZE, Integer.class))
                .setUseDeltaLengthByteArrayEncoding(deltaLengthEncoding)
                .build();
        CompressionCodec codec =
                switch (session.getProperty(CODEC, WriteConfig.Codec.class)) {
                    case NONE -> CompressionCodec.UNCOMPRESSED;
                    case SNAPPY -> CompressionCodec.SNAPPY;
                    case ZSTD -> CompressionCodec.ZSTD;
                    case GZIP -> CompressionCodec.GZIP;
                };
        return new WriterSettings(
                parquet,
                codec,
                session.getProperty(TARGET_FILE_SIZE, DataSize.class).toBytes(),
                session.getProperty(IDLE_FILE_SIZE, DataSize.class).toBytes(),
                maxOpenPartitions,
                trinoVersion);
    }
}
