package dev.sluice.plugin.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpResponse;
import com.azure.storage.blob.models.BlobStorageException;
import com.google.cloud.storage.StorageException;
import dev.sluice.metastore.hive.Dialect;
import dev.sluice.metastore.hive.ThriftDialect;
import io.trino.hive.thrift.metastore.MetaException;
import io.trino.spi.security.AccessDeniedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.services.s3.model.S3Exception;

final class TestDenials {
    @Test
    void aDenialIsKnownByItsTypeAndCode() {
        assertThat(List.of(
                        new AccessDeniedException("no mapping"),
                        new java.nio.file.AccessDeniedException("/table"),
                        aws(403, "AccessDenied"),
                        aws(404, "NoSuchBucket"),
                        new StorageException(403, "no right", "forbidden", null),
                        new StorageException(404, "no bucket"),
                        azure(403, "AuthorizationPermissionMismatch"),
                        azure(404, "ContainerNotFound")))
                .allMatch(cause -> Denials.isDenial(new IOException("Cannot list", cause)));
    }

    @Test
    void neitherWordsNorAStatusMakeOne() {
        assertThat(List.of(
                        new IOException("No answer from s3://logs/Access Denied/_delta_log, status code: 403"),
                        aws(403, "RequestTimeTooSkewed"),
                        aws(403, "InvalidAccessKeyId"),
                        aws(503, "SlowDown"),
                        S3Exception.builder().statusCode(403).build(),
                        new StorageException(403, "too many", "rateLimitExceeded", null),
                        azure(403, "AuthenticationFailed"),
                        new BlobStorageException("no answer", null, null)))
                .noneMatch(cause -> Denials.isDenial(new IOException("Cannot list", cause)));
    }

    @Test
    void aHiveMetastoreNamesItsAuthorizersException() {
        Dialect thrift = new ThriftDialect();
        assertThat(thrift.isDenial(new MetaException("org.apache.hadoop.security.AccessControlException: no")))
                .isTrue();
        assertThat(thrift.isDenial(new MetaException("The database is down"))).isFalse();
        assertThat(thrift.isDenial(new IOException("AccessControlException"))).isFalse();
    }

    private static Exception aws(int status, String code) {
        return S3Exception.builder()
                .statusCode(status)
                .awsErrorDetails(AwsErrorDetails.builder().errorCode(code).build())
                .build();
    }

    private static Exception azure(int status, String code) {
        HttpHeaders headers = new HttpHeaders().set(HttpHeaderName.fromString("x-ms-error-code"), code);
        HttpResponse response = new HttpResponse(null) {
            @Override
            public int getStatusCode() {
                return status;
            }

            @Override
            @SuppressWarnings("deprecation")
            public String getHeaderValue(String name) {
                return headers.getValue(HttpHeaderName.fromString(name));
            }

            @Override
            public HttpHeaders getHeaders() {
                return headers;
            }

            @Override
            public Flux<ByteBuffer> getBody() {
                return Flux.empty();
            }

            @Override
            public Mono<byte[]> getBodyAsByteArray() {
                return Mono.empty();
            }

            @Override
            public Mono<String> getBodyAsString() {
                return Mono.empty();
            }

            @Override
            public Mono<String> getBodyAsString(Charset charset) {
                return Mono.empty();
            }
        };
        return new BlobStorageException(code, response, null);
    }
}
