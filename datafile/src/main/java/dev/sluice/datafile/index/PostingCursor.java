package dev.sluice.datafile.index;

import io.airlift.compress.v3.zstd.ZstdDecompressor;
import io.airlift.slice.Slice;
import java.util.Arrays;
import java.util.Iterator;

/** Walks the postings of blocks that {@link PostingEncoder} filled. */
final class PostingCursor {
    private final Iterator<SegmentBlock> blocks;
    private final byte[] key = new byte[PostingEncoder.MAX_KEY_BYTES];
    private int keyLength;
    private int slot;
    private byte[] bytes = new byte[0];
    private int position;
    private int end;

    PostingCursor(Iterator<SegmentBlock> blocks) {
        this.blocks = blocks;
    }

    boolean advance() {
        while (position == end) {
            if (!blocks.hasNext()) {
                return false;
            }
            load(blocks.next().bytes());
        }
        int shared = Byte.toUnsignedInt(bytes[position++]);
        int following = Byte.toUnsignedInt(bytes[position++]);
        System.arraycopy(bytes, position, key, shared, following);
        position += following;
        keyLength = shared + following;
        slot = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = bytes[position++];
            slot |= (part & 0x7F) << shift;
            if (part >= 0) {
                return true;
            }
        }
    }

    private void load(Slice block) {
        int unpackedLength = block.getInt(0);
        int start = block.byteArrayOffset() + Integer.BYTES;
        int length = block.length() - Integer.BYTES;
        if (unpackedLength == 0) {
            bytes = block.byteArray();
            position = start;
            end = start + length;
        } else {
            bytes = new byte[unpackedLength];
            position = 0;
            end = ZstdDecompressor.create().decompress(block.byteArray(), start, length, bytes, 0, unpackedLength);
        }
    }

    /** A buffer that the next posting overwrites. */
    byte[] key() {
        return key;
    }

    int keyLength() {
        return keyLength;
    }

    int slot() {
        return slot;
    }

    int compareKey(Slice other) {
        return Arrays.compareUnsigned(
                key,
                0,
                keyLength,
                other.byteArray(),
                other.byteArrayOffset(),
                other.byteArrayOffset() + other.length());
    }

    int compareKey(PostingCursor other) {
        return Arrays.compareUnsigned(key, 0, keyLength, other.key, 0, other.keyLength);
    }
}
