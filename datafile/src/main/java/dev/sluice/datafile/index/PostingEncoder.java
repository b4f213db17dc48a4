package dev.sluice.datafile.index;

import static io.airlift.slice.Slices.wrappedBuffer;

import io.airlift.compress.v3.zstd.ZstdCompressor;
import io.airlift.compress.v3.zstd.ZstdNativeCompressor;
import io.airlift.slice.Slice;
import java.util.Arrays;

/**
 * Fills one block of a sorted segment. A posting is the number of bytes that its key shares with the one before, the
 * number that follow, those bytes, and the zone's slot as a varint. The block starts with its unpacked length, or with
 * zero if it is not compressed.
 */
final class PostingEncoder {
    /** A longer key is cut, which only makes it match more. */
    static final int MAX_KEY_BYTES = 255;

    private static final int MAX_POSTING_BYTES = MAX_KEY_BYTES + 7;

    private final byte[] lastKey = new byte[MAX_KEY_BYTES];
    private int lastLength;
    private byte[] bytes = new byte[2 * MAX_POSTING_BYTES];
    private int size = Integer.BYTES;

    void add(byte[] key, int length, int slot) {
        if (size + MAX_POSTING_BYTES > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * bytes.length);
        }
        int shared = isEmpty() ? 0 : sharedWithLast(key, length);
        bytes[size++] = (byte) shared;
        bytes[size++] = (byte) (length - shared);
        System.arraycopy(key, shared, bytes, size, length - shared);
        size += length - shared;
        int rest = slot;
        for (; rest >= 0x80; rest >>>= 7) {
            bytes[size++] = (byte) (rest | 0x80);
        }
        bytes[size++] = (byte) rest;
        System.arraycopy(key, shared, lastKey, shared, length - shared);
        lastLength = length;
    }

    /** The shortest start of a key that is not below any key added so far, in this block or an earlier one. */
    Slice fenceBefore(byte[] key, int length) {
        return wrappedBuffer(Arrays.copyOf(key, Math.min(length, sharedWithLast(key, length) + 1)));
    }

    private int sharedWithLast(byte[] key, int length) {
        int mismatch = Arrays.mismatch(lastKey, 0, lastLength, key, 0, length);
        return mismatch < 0 ? length : mismatch;
    }

    boolean isEmpty() {
        return size == Integer.BYTES;
    }

    int size() {
        return size;
    }

    Slice takePlain() {
        Slice block = wrappedBuffer(Arrays.copyOf(bytes, size));
        size = Integer.BYTES;
        return block;
    }

    Slice takeCompressed() {
        int length = size - Integer.BYTES;
        // The portable compressor knows only its default level.
        ZstdCompressor compressor =
                ZstdNativeCompressor.isEnabled() ? new ZstdNativeCompressor(1) : ZstdCompressor.create();
        byte[] packed = new byte[Integer.BYTES + compressor.maxCompressedLength(length)];
        int packedLength =
                compressor.compress(bytes, Integer.BYTES, length, packed, Integer.BYTES, packed.length - Integer.BYTES);
        if (packedLength >= length) {
            return takePlain();
        }
        size = Integer.BYTES;
        Slice block = wrappedBuffer(packed, 0, Integer.BYTES + packedLength);
        block.setInt(0, length);
        return block;
    }
}
