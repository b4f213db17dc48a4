package dev.sluice.datafile.text.source;

import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;

/**
 * What Zstandard frames hold. The library's own stream can end without an error in the middle of a frame after the
 * first, and Aircompressor's takes as much memory as a frame claims to need.
 */
final class ZstandardBytes extends InputStream {
    private final InputStream compressed;
    private final ZstdDecompressCtx context = new ZstdDecompressCtx();
    private final Arena arena = Arena.ofShared();
    private final ByteBuffer input =
            arena.allocate(TextSource.BUFFER_BYTES).asByteBuffer().limit(0);
    private final ByteBuffer output =
            arena.allocate(TextSource.BUFFER_BYTES).asByteBuffer().limit(0);
    private boolean betweenFrames = true;

    ZstandardBytes(InputStream compressed) {
        this.compressed = compressed;
    }

    @Override
    public int read() throws IOException {
        return fill() ? Byte.toUnsignedInt(output.get()) : -1;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, output.remaining());
        output.get(buffer, offset, count);
        return count;
    }

    private boolean fill() throws IOException {
        while (!output.hasRemaining()) {
            if (!input.hasRemaining()) {
                input.clear().put(compressed.readNBytes(input.capacity())).flip();
            }
            boolean ended = !input.hasRemaining();
            if (ended && betweenFrames) {
                return false;
            }
            betweenFrames = context.decompressDirectByteBufferStream(output.clear(), input);
            output.flip();
            if (ended && !betweenFrames && !output.hasRemaining()) {
                throw new EOFException("it ends in the middle of a frame");
            }
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        if (arena.scope().isAlive()) {
            context.close();
            arena.close();
            compressed.close();
        }
    }
}
