package dev.sluice.log.parquet.encode;

import io.airlift.compress.v3.Compressor;
import io.airlift.compress.v3.snappy.SnappyCompressor;
import io.airlift.compress.v3.zstd.ZstdCompressor;
import io.airlift.compress.v3.zstd.ZstdNativeCompressor;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.format.CompressionCodec;

/**
 * Compresses the pages of one column chunk. Zstandard's fastest level does as well as its usual one on values with few
 * repeats, such as keys and measurements, in a fraction of the time. The first full page shows whether this is such a column.
 */
final class PageCompressor {
    private static final int FASTEST_LEVEL = 1;
    private static final double MAX_GROWTH = 1.02;

    private final CompressionCodec codec;
    private boolean compared;
    private boolean fastest;

    PageCompressor(CompressionCodec codec) {
        this.codec = codec;
    }

    /** The result holds no spare bytes. */
    Slice compress(Slice page, boolean moreFollow) throws IOException {
        return switch (codec) {
            case UNCOMPRESSED -> page.copy();
            case SNAPPY -> compress(SnappyCompressor.create(), page);
            case GZIP -> gzip(page);
            case ZSTD -> zstd(page, moreFollow);
            default -> throw new IllegalArgumentException(codec + " is never written");
        };
    }

    private Slice zstd(Slice page, boolean moreFollow) {
        Slice compressed = compress(fastest ? ZstdCompressor.create(FASTEST_LEVEL) : ZstdCompressor.create(), page);
        // Only the native library has levels.
        if (moreFollow && !compared && ZstdNativeCompressor.isEnabled()) {
            compared = true;
            fastest = compress(ZstdCompressor.create(FASTEST_LEVEL), page).length() <= compressed.length() * MAX_GROWTH;
        }
        return compressed;
    }

    private static Slice compress(Compressor compressor, Slice page) {
        byte[] output = new byte[compressor.maxCompressedLength(page.length())];
        int length =
                compressor.compress(page.byteArray(), page.byteArrayOffset(), page.length(), output, 0, output.length);
        return Slices.wrappedBuffer(Arrays.copyOf(output, length));
    }

    private static Slice gzip(Slice page) throws IOException {
        DynamicSliceOutput output = new DynamicSliceOutput(page.length() / 2);
        try (OutputStream gzip = new GZIPOutputStream(output)) {
            gzip.write(page.byteArray(), page.byteArrayOffset(), page.length());
        }
        return output.copySlice();
    }
}
