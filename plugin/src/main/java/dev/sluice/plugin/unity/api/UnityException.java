package dev.sluice.plugin.unity.api;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.GENERIC_USER_ERROR;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;

import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import io.trino.spi.security.AccessDeniedException;
import jakarta.annotation.Nullable;
import java.net.HttpURLConnection;

/** A request to the catalog that did not succeed. */
public final class UnityException extends TrinoException {
    /** The status of a request that got no answer that could be read. */
    static final int NO_ANSWER = 0;

    private static final int TOO_MANY_REQUESTS = 429;

    private final int status;
    private final String type;

    /** @param type the catalog's word for the error, or empty if something else has answered */
    UnityException(ErrorCodeSupplier code, int status, String type, String message, @Nullable Throwable cause) {
        super(code, message, cause);
        this.status = status;
        this.type = type;
    }

    static UnityException notFound(String message) {
        return new UnityException(
                SLUICE_METASTORE_ERROR, HttpURLConnection.HTTP_NOT_FOUND, "NotFoundException", message, null);
    }

    /** The request may have been carried out, or may yet be. */
    public boolean leavesDoubt() {
        return status == NO_ANSWER
                || status == HttpURLConnection.HTTP_CLIENT_TIMEOUT
                || (status >= HttpURLConnection.HTTP_INTERNAL_ERROR
                        && status != HttpURLConnection.HTTP_NOT_IMPLEMENTED);
    }

    public boolean isBusy() {
        return status == TOO_MANY_REQUESTS;
    }

    /** Whether asking again may get another answer. */
    public boolean mayPass() {
        return isBusy() || leavesDoubt();
    }

    /** Only in the catalog's own words: a proxy's 404 says nothing of a table. */
    public boolean isNotFound() {
        return status == HttpURLConnection.HTTP_NOT_FOUND && !type.isEmpty();
    }

    /** The principal has no right. A proxy's 403 does not say so, nor does a token that is not taken. */
    public boolean isDenial() {
        return getCause() instanceof AccessDeniedException;
    }

    public boolean isNameTaken() {
        return type.endsWith("ALREADY_EXISTS") || is("AlreadyExistsException");
    }

    public boolean is(String errorType) {
        return type.equals(errorType);
    }

    /** For credentials: a folder that the catalog cannot vend for is as closed to this principal as one that it forbids. */
    public UnityException asDenial() {
        return status == HttpURLConnection.HTTP_BAD_REQUEST && !type.isEmpty()
                ? new UnityException(
                        PERMISSION_DENIED, status, type, getRawMessage(), new AccessDeniedException(getRawMessage()))
                : this;
    }

    /** For a request that reached no further than the token's server, which says nothing of what it asked for. */
    UnityException beforeSending() {
        return new UnityException(
                SLUICE_METASTORE_ERROR,
                mayPass() ? TOO_MANY_REQUESTS : HttpURLConnection.HTTP_UNAUTHORIZED,
                "",
                getRawMessage(),
                getCause());
    }

    /** For a change, whose caller may undo its own work once it knows that the catalog has turned it down. */
    UnityException asRefusal() {
        boolean isAboutTheRequest = !type.isEmpty()
                && (status == HttpURLConnection.HTTP_BAD_REQUEST
                        || status == HttpURLConnection.HTTP_NOT_FOUND
                        || status == HttpURLConnection.HTTP_CONFLICT);
        return isAboutTheRequest
                ? new UnityException(GENERIC_USER_ERROR, status, type, getRawMessage(), getCause())
                : this;
    }
}
