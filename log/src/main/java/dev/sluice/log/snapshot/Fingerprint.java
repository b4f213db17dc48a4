package dev.sluice.log.snapshot;

import static io.airlift.slice.Slices.wrappedBuffer;

import dev.sluice.log.error.StorageException;
import dev.sluice.log.table.DeltaTable;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import java.io.IOException;
import java.io.InputStream;

/** A hash of how a log file starts. Commits start with their time and ids, so their start tells them apart. */
record Fingerprint(int length, long hash) {
    static final int MAX_BYTES = 1 << 20;

    static Fingerprint of(Slice content) {
        int length = Math.min(content.length(), MAX_BYTES);
        return new Fingerprint(length, XxHash64.hash(content, 0, length));
    }

    static Fingerprint read(DeltaTable table, String name, int length) throws IOException {
        return StorageException.request(() -> {
            try (InputStream input = table.log().open(name).newStream()) {
                return of(wrappedBuffer(input.readNBytes(length)));
            }
        });
    }
}
