package dev.sluice.plugin.config;

import com.google.common.collect.ImmutableList;
import io.trino.filesystem.manager.FileSystemConfig;
import java.util.List;

/** The stores that a catalog can switch on. */
public enum Store {
    S3("s3", "s3", "s3a", "s3n"),
    AZURE("azure", "abfs", "abfss", "wasb", "wasbs"),
    GCS("gcs", "gs"),
    LOCAL("local", "file", "local"),
    HADOOP("hadoop", "hdfs", "viewfs");

    private final String word;
    private final ImmutableList<String> schemes;

    Store(String word, String... schemes) {
        this.word = word;
        this.schemes = ImmutableList.copyOf(schemes);
    }

    public List<String> schemes() {
        return schemes;
    }

    /** The line of a catalog file that switches it on. */
    public String switchOn() {
        return "fs.%s.enabled=true".formatted(word);
    }

    public boolean hasProperty(String name) {
        return this == HADOOP
                ? name.startsWith("hive.hdfs.") || name.startsWith("hive.dfs") || name.equals("hive.config.resources")
                : name.startsWith(word + ".");
    }

    public boolean isOn(FileSystemConfig config) {
        return switch (this) {
            case S3 -> config.isS3Enabled();
            case AZURE -> config.isAzureEnabled();
            case GCS -> config.isGcsEnabled();
            case LOCAL -> config.isLocalEnabled();
            case HADOOP -> config.isHadoopEnabled();
        };
    }
}
