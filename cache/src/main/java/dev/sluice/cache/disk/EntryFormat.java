package dev.sluice.cache.disk;

import static io.airlift.slice.Slices.wrappedBuffer;
import static java.lang.Math.toIntExact;

import dev.sluice.cache.range.ByteRange;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An entry's file: its bytes, then a tag for each frame of them, so that a small read checks only a small part. */
record EntryFormat(Disk disk, Seal seal) {
    private static final int VERSION = 1;
    private static final int FRAME_BYTES = 64 * 1024;

    String folderName() {
        return "v" + VERSION + "-" + seal.name();
    }

    long fileSize(ByteRange range) {
        return range.length() + (long) Math.ceilDiv(range.length(), FRAME_BYTES) * seal.tagBytes();
    }

    void write(Path file, EntryName name, Slice bytes) throws IOException {
        Seal.Frames frames = seal.of(name);
        int count = Math.ceilDiv(bytes.length(), FRAME_BYTES);
        Slice tags = Slices.allocate(count * seal.tagBytes());
        List<Slice> content = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            content.add(frames.seal(index, frame(bytes, index), tag(tags, index)));
        }
        content.add(tags);
        disk.write(file, content);
    }

    Slice read(Path file, EntryName name, ByteRange part) throws IOException {
        int start = toIntExact(part.offset() - name.range().offset());
        int first = start / FRAME_BYTES;
        int count = Math.ceilDiv(start + part.length(), FRAME_BYTES) - first;
        int skipped = first * FRAME_BYTES;
        byte[] bytes = new byte[Math.min(count * FRAME_BYTES, name.range().length() - skipped)];
        byte[] tags = new byte[count * seal.tagBytes()];
        disk.read(file, new long[] {skipped, name.range().length() + (long) first * seal.tagBytes()}, bytes, tags);

        Seal.Frames frames = seal.of(name);
        for (int index = 0; index < count; index++) {
            if (!frames.open(first + index, frame(wrappedBuffer(bytes), index), tag(wrappedBuffer(tags), index))) {
                throw new IOException(file + " does not match its checksum");
            }
        }
        return wrappedBuffer(bytes, start - skipped, part.length());
    }

    private static Slice frame(Slice bytes, int index) {
        return bytes.slice(index * FRAME_BYTES, Math.min(FRAME_BYTES, bytes.length() - index * FRAME_BYTES));
    }

    private Slice tag(Slice tags, int index) {
        return tags.slice(index * seal.tagBytes(), seal.tagBytes());
    }
}
