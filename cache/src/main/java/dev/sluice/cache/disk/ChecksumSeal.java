package dev.sluice.cache.disk;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.primitives.Ints;
import io.airlift.slice.Slice;
import java.util.zip.CRC32C;

/** Frames stay as they are, each with a CRC-32C. */
final class ChecksumSeal implements Seal {
    @Override
    public String name() {
        return "plain";
    }

    @Override
    public int tagBytes() {
        return Integer.BYTES;
    }

    @Override
    public Frames of(EntryName entry) {
        byte[] name = entry.text().getBytes(US_ASCII);
        return new Frames() {
            @Override
            public Slice seal(int index, Slice frame, Slice tag) {
                tag.setInt(0, checksum(name, index, frame));
                return frame;
            }

            @Override
            public boolean open(int index, Slice frame, Slice tag) {
                return tag.getInt(0) == checksum(name, index, frame);
            }
        };
    }

    private static int checksum(byte[] name, int index, Slice frame) {
        CRC32C checksum = new CRC32C();
        checksum.update(name);
        checksum.update(Ints.toByteArray(index));
        checksum.update(frame.byteArray(), frame.byteArrayOffset(), frame.length());
        return (int) checksum.getValue();
    }
}
