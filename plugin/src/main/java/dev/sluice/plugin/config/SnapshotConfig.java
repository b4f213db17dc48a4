package dev.sluice.plugin.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.airlift.units.MaxDataSize;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** The memory and the disk that snapshots may take on the coordinator. */
public final class SnapshotConfig {

    private DataSize maxRetainedSize =
            DataSize.succinctBytes(Runtime.getRuntime().maxMemory() / 10);
    private Path diskCachePath = Path.of(System.getProperty("java.io.tmpdir"));
    private DataSize diskCacheMaxSize = DataSize.of(32, DataSize.Unit.GIGABYTE);
    private Duration cacheTtl = new Duration(30, TimeUnit.MINUTES);
    private DataSize maxCachedFileSize = DataSize.of(16, DataSize.Unit.MEGABYTE);

    public DataSize getMaxRetainedSize() {
        return maxRetainedSize;
    }

    @Config("delta.metadata.cache-max-retained-size")
    @ConfigDescription("Cap on all held snapshots; a table that does not fit is kept on disk")
    public void setMaxRetainedSize(DataSize value) {
        maxRetainedSize = value;
    }

    public Path getDiskCachePath() {
        return diskCachePath;
    }

    @Config("delta.metadata.disk-cache-path")
    @ConfigDescription("Local directory for the file lists that do not fit in memory")
    public void setDiskCachePath(Path value) {
        diskCachePath = value;
    }

    public DataSize getDiskCacheMaxSize() {
        return diskCacheMaxSize;
    }

    @Config("delta.metadata.disk-cache-max-size")
    @ConfigDescription("Cap on the file lists on disk; a table that does not fit is streamed from its log")
    public void setDiskCacheMaxSize(DataSize value) {
        diskCacheMaxSize = value;
    }

    public Duration getCacheTtl() {
        return cacheTtl;
    }

    @Config("delta.metadata.cache-ttl")
    @ConfigDescription("How long an unused snapshot is held")
    public void setCacheTtl(Duration value) {
        cacheTtl = value;
    }

    @MaxDataSize("1GB")
    public DataSize getMaxCachedFileSize() {
        return maxCachedFileSize;
    }

    @Config("delta.transaction-log.max-cached-file-size")
    @ConfigDescription("A table's commits up to this size are fetched once; larger ones are streamed")
    public void setMaxCachedFileSize(DataSize value) {
        maxCachedFileSize = value;
    }
}
