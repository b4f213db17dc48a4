package dev.sluice.plugin.job;

import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaderName;
import com.google.cloud.BaseServiceException;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import io.trino.spi.security.AccessDeniedException;
import java.net.HttpURLConnection;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/**
 * Tells a store's answer that the caller has no right, or that the bucket is gone, from a failure that may pass. The
 * status 403 alone does not: stores also send it for a wrong clock, an expired key or too many requests.
 */
public final class Denials {
    private static final ImmutableSet<String> AWS_CODES =
            ImmutableSet.of("AccessDenied", "AllAccessDisabled", "NoSuchBucket");
    private static final HttpHeaderName AZURE_CODE = HttpHeaderName.fromString("x-ms-error-code");
    private static final ImmutableSet<String> AZURE_CODES = ImmutableSet.of(
            "AuthorizationFailure", "AuthorizationPermissionMismatch", "ContainerNotFound", "FilesystemNotFound");
    /** Hadoop has a class loader of its own. */
    private static final String HADOOP_DENIAL = "org.apache.hadoop.security.AccessControlException";

    private Denials() {}

    public static boolean isDenial(Throwable failure) {
        return Throwables.getCausalChain(failure).stream().anyMatch(cause -> switch (cause) {
            case AccessDeniedException _, java.nio.file.AccessDeniedException _ -> true;
            case AwsServiceException aws ->
                aws.awsErrorDetails() != null
                        && AWS_CODES.contains(aws.awsErrorDetails().errorCode());
            case BaseServiceException gcs ->
                gcs.getCode() == HttpURLConnection.HTTP_NOT_FOUND || "forbidden".equals(gcs.getReason());
            case HttpResponseException azure ->
                azure.getResponse() != null
                        && AZURE_CODES.contains(azure.getResponse().getHeaderValue(AZURE_CODE));
            default -> cause.getClass().getName().equals(HADOOP_DENIAL);
        });
    }
}
