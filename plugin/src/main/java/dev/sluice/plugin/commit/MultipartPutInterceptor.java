package dev.sluice.plugin.commit;

import dev.sluice.log.storage.MultipartPut;
import java.util.Optional;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** Makes a {@link MultipartPut} conditional. The SDK finds it as it finds {@link SpooledPutInterceptor}. */
public final class MultipartPutInterceptor implements ExecutionInterceptor {
    @Override
    public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
        return switch (context.request()) {
            case CompleteMultipartUploadRequest request
            when endsUpload(request.key()) ->
                request.toBuilder().ifNoneMatch("*").build();
            // Trino sends this instead while the first part is not full.
            case PutObjectRequest request
            when endsUpload(request.key()) ->
                request.toBuilder().ifNoneMatch("*").build();
            default -> context.request();
        };
    }

    /** The failure makes Trino abort the upload. */
    private static boolean endsUpload(String key) {
        Optional<MultipartPut> put = MultipartPut.to(key);
        if (put.isPresent() && !put.get().isWhole()) {
            throw SdkClientException.create("Only a part of %s was sent".formatted(key));
        }
        return put.isPresent();
    }
}
