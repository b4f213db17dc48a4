package dev.sluice.log.column;

import static io.airlift.slice.SizeOf.instanceSize;
import static io.airlift.slice.SizeOf.sizeOf;

import io.airlift.compress.v3.zstd.ZstdCompressor;
import io.airlift.compress.v3.zstd.ZstdDecompressor;
import io.airlift.compress.v3.zstd.ZstdNativeCompressor;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.util.Arrays;

/** Byte strings that are seldom read, held compressed. */
public final class PackedStrings {
    private static final long INSTANCE_SIZE = instanceSize(PackedStrings.class);
    private static final int MIN_PACKED_BYTES = 4096;

    private final byte[] bytes;
    private final int unpackedLength;
    private final Numbers offsets;

    public PackedStrings(ByteStrings strings) {
        byte[] plain = strings.array();
        this.unpackedLength = plain.length;
        this.offsets = strings.offsets();
        if (plain.length < MIN_PACKED_BYTES) {
            this.bytes = plain;
        } else {
            // The portable compressor knows only its default level.
            ZstdCompressor compressor =
                    ZstdNativeCompressor.isEnabled() ? new ZstdNativeCompressor(1) : ZstdCompressor.create();
            byte[] packed = new byte[compressor.maxCompressedLength(plain.length)];
            this.bytes = Arrays.copyOf(packed, compressor.compress(plain, 0, plain.length, packed, 0, packed.length));
        }
    }

    /** Reads what {@link #writeTo} wrote. */
    public PackedStrings(SliceInput input) {
        this.bytes = ColumnBytes.readBytes(input);
        this.unpackedLength = input.readInt();
        this.offsets = Numbers.readFrom(input);
    }

    public void writeTo(SliceOutput output) {
        ColumnBytes.write(output, bytes);
        output.writeInt(unpackedLength);
        offsets.writeTo(output);
    }

    public ByteStrings unpack() {
        if (unpackedLength < MIN_PACKED_BYTES) {
            return new ByteStrings(bytes, offsets);
        }
        byte[] plain = new byte[unpackedLength];
        ZstdDecompressor.create().decompress(bytes, 0, bytes.length, plain, 0, plain.length);
        return new ByteStrings(plain, offsets);
    }

    public long retainedBytes() {
        return INSTANCE_SIZE + sizeOf(bytes) + offsets.retainedBytes();
    }
}
