package dev.sluice.plugin.unity.api;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;

import io.trino.spi.TrinoException;
import java.util.Map;
import java.util.Optional;

/** What the catalog has vended for one folder, under the Delta API's names. It has nothing for a store that needs no keys. */
public final class StorageKeys {
    public static final String S3_ACCESS_KEY = "s3.access-key-id";
    public static final String S3_SECRET_KEY = "s3.secret-access-key";
    public static final String S3_SESSION_TOKEN = "s3.session-token";
    public static final String S3_ENDPOINT = "s3.endpoint";
    public static final String S3_REGION = "client.region";
    public static final String S3_PATH_STYLE = "s3.path-style-access";
    public static final String AZURE_TOKEN = "azure.sas-token";
    public static final String GCS_TOKEN = "gcs.oauth-token";

    private final Map<String, String> values;

    StorageKeys(Map<String, String> values) {
        this.values = values;
    }

    public Optional<String> find(String name) {
        return Optional.ofNullable(values.get(name)).filter(value -> !value.isEmpty());
    }

    public String get(String name) {
        return find(name)
                .orElseThrow(() ->
                        new TrinoException(SLUICE_METASTORE_ERROR, "The credentials from Unity Catalog lack " + name));
    }
}
