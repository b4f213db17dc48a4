package dev.sluice.plugin.unity.api;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;

/**
 * One request to the catalog.
 *
 * @param purpose completes "Cannot ..." in an error
 * @param path escaped, with its query, below the API's own path
 */
record Call(String purpose, String method, String path, Optional<JsonNode> body) {
    static Call get(String purpose, String path) {
        return new Call(purpose, "GET", path, Optional.empty());
    }

    static Call post(String purpose, String path, JsonNode body) {
        return new Call(purpose, "POST", path, Optional.of(body));
    }

    static Call delete(String purpose, String path) {
        return new Call(purpose, "DELETE", path, Optional.empty());
    }

    String failure() {
        return "Cannot %s in Unity Catalog".formatted(purpose);
    }

    /** For an answer of success that lacks what the API promises. */
    UnityException unreadable() {
        return new UnityException(
                SLUICE_METASTORE_ERROR,
                UnityException.NO_ANSWER,
                "",
                failure() + ": the answer is not what its API describes. Check unity.uri",
                null);
    }
}
