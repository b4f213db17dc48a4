package dev.sluice.cache.read;

import io.airlift.slice.Slice;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** A read whose downloads have begun. It keeps their bytes, whatever the cache does with them. */
public interface PendingRead {
    /** The bytes, which others may share: they must not be changed. */
    Slice get() throws IOException;

    /** Ends, and never fails, once {@link #get} would not wait for storage. */
    default CompletableFuture<?> downloaded() {
        return CompletableFuture.completedFuture(null);
    }
}
