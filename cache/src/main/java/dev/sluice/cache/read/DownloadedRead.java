package dev.sluice.cache.read;

import io.airlift.slice.Slice;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A read, with the downloads that it may have to wait for. */
record DownloadedRead(PendingRead bytes, List<Download> downloads) implements PendingRead {
    @Override
    public Slice get() throws IOException {
        return bytes.get();
    }

    @Override
    public CompletableFuture<?> downloaded() {
        return CompletableFuture.allOf(downloads.stream().map(Download::ended).toArray(CompletableFuture<?>[]::new));
    }
}
