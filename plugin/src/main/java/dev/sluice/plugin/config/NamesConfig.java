package dev.sluice.plugin.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

/** Trino's own class for this property knows only the first three kinds. */
public final class NamesConfig {
    public enum Kind {
        THRIFT,
        FILE,
        GLUE,
        UNITY
    }

    private Kind metastore = Kind.THRIFT;

    public Kind getMetastore() {
        return metastore;
    }

    @Config("hive.metastore")
    @ConfigDescription("What keeps the names of schemas and tables")
    public void setMetastore(Kind value) {
        metastore = value;
    }
}
