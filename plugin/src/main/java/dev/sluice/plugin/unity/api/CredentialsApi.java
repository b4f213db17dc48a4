package dev.sluice.plugin.unity.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import dev.sluice.log.json.LogJson;
import dev.sluice.metastore.Registration;
import dev.sluice.plugin.unity.api.Renewed.Expiring;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;

/** The calls that vend storage credentials. */
public final class CredentialsApi {
    /** Where the general API has each value. */
    private static final ImmutableMap<String, String> GENERAL_PLACES = ImmutableMap.of(
            StorageKeys.S3_ACCESS_KEY, "/aws_temp_credentials/access_key_id",
            StorageKeys.S3_SECRET_KEY, "/aws_temp_credentials/secret_access_key",
            StorageKeys.S3_SESSION_TOKEN, "/aws_temp_credentials/session_token",
            StorageKeys.S3_ENDPOINT, "/external_location_settings/s3_compatible/endpoint",
            StorageKeys.S3_REGION, "/external_location_settings/s3_compatible/region",
            StorageKeys.S3_PATH_STYLE, "/external_location_settings/s3_compatible/path_style_access",
            StorageKeys.AZURE_TOKEN, "/azure_user_delegation_sas/sas_token",
            StorageKeys.GCS_TOKEN, "/gcp_oauth_token/oauth_token");

    private final Requests requests;
    private final Addresses addresses;

    public enum Access {
        READ,
        READ_WRITE
    }

    @Inject
    public CredentialsApi(Requests requests, UnityConfig config) {
        this.requests = requests;
        this.addresses = new Addresses(config.getCatalog());
    }

    public Expiring<StorageKeys> forTable(Registration table, String location, Access access) {
        return ofDelta(
                Call.get(
                        purpose(access, addresses.fullName(table.schema(), table.table())),
                        addresses.deltaTable(table.schema(), table.table()) + "/credentials?operation=" + access),
                location);
    }

    /** For a managed table that has no name yet. */
    public Expiring<StorageKeys> forStaging(String id, String location) {
        return ofDelta(
                Call.get(
                        purpose(Access.READ_WRITE, location),
                        "delta/v1/staging-tables/%s/credentials".formatted(Urls.segment(id))),
                location);
    }

    /** For a table whose name is not known. */
    public Expiring<StorageKeys> forId(String id, String location, Access access) {
        return ofGeneral(Call.post(
                purpose(access, location),
                "temporary-table-credentials",
                LogJson.newObject().put("table_id", id).put("operation", access.name())));
    }

    public Expiring<StorageKeys> forFolder(String location, Access access) {
        return forPath(location, access, "PATH_" + access);
    }

    /** The right to create external tables somewhere is enough for this one. */
    public Expiring<StorageKeys> forNewTable(String location) {
        return forPath(location, Access.READ_WRITE, "PATH_CREATE_TABLE");
    }

    private Expiring<StorageKeys> forPath(String location, Access access, String operation) {
        return ofGeneral(Call.post(
                purpose(access, location),
                "temporary-path-credentials",
                LogJson.newObject().put("url", Urls.fromLocation(location)).put("operation", operation)));
    }

    private static String purpose(Access access, String what) {
        return "get credentials to %s %s".formatted(access == Access.READ ? "read" : "write", what);
    }

    /** The call goes by a name, and only the prefix shows whether that still stands for the same table. */
    private Expiring<StorageKeys> ofDelta(Call call, String location) {
        return requests.repeatable(call, json -> {
            if (!json.path("storage-credentials").isArray()) {
                throw call.unreadable();
            }
            JsonNode chosen = json.path("storage-credentials")
                    .valueStream()
                    .filter(grant -> asFolder(location).startsWith(prefix(grant)))
                    .max(Comparator.comparingInt(grant -> prefix(grant).length()))
                    .orElseThrow(() -> UnityException.notFound(
                            "%s: those that it gave are not for %s".formatted(call.failure(), location)));
            return new Expiring<>(
                    new StorageKeys(Definitions.texts(chosen.path("config"))), time(chosen.path("expiration-time-ms")));
        });
    }

    private static String prefix(JsonNode grant) {
        return asFolder(Urls.toLocation(grant.path("prefix").asText("")));
    }

    private static String asFolder(String location) {
        return location.endsWith("/") ? location : location + "/";
    }

    private Expiring<StorageKeys> ofGeneral(Call call) {
        return requests.repeatable(
                call,
                json -> new Expiring<>(
                        new StorageKeys(ImmutableMap.copyOf(Maps.transformValues(
                                GENERAL_PLACES, place -> json.at(place).asText("")))),
                        time(json.path("expiration_time"))));
    }

    private static Optional<Instant> time(JsonNode millis) {
        return millis.asLong() > 0 ? Optional.of(Instant.ofEpochMilli(millis.asLong())) : Optional.empty();
    }
}
