package dev.sluice.log.disk;

import static io.airlift.slice.Slices.wrappedBuffer;
import static java.lang.Math.toIntExact;

import com.google.common.hash.Hashing;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.util.function.Consumer;

/** A file that blocks of bytes are appended to. Their checksums stay in memory, so no other bytes can pass for them. */
public final class BlockFile {
    /** The first byte of each block. */
    private static final byte FORMAT_VERSION = 1;

    private final DiskSpace.Room room;

    public record Address(long offset, int length, int checksum) {}

    BlockFile(DiskSpace.Room room) {
        this.room = room;
    }

    /** @throws DiskCacheException if there is no room, or the disk fails */
    public Address append(long expectedBytes, Consumer<SliceOutput> content) {
        DynamicSliceOutput output = new DynamicSliceOutput(toIntExact(expectedBytes));
        output.writeByte(FORMAT_VERSION);
        content.accept(output);
        Slice bytes = output.slice();
        return new Address(room.append(bytes), bytes.length(), checksum(bytes));
    }

    /** @throws DiskCacheException unless the bytes are those that were written */
    public SliceInput read(Address block) {
        Slice bytes = wrappedBuffer(room.read(block.offset(), block.length()));
        SliceInput input = bytes.getInput();
        if (checksum(bytes) != block.checksum() || input.readByte() != FORMAT_VERSION) {
            throw room.failure("the block at byte %s does not match its checksum".formatted(block.offset()));
        }
        return input;
    }

    private static int checksum(Slice bytes) {
        return Hashing.crc32c().hashBytes(bytes.toByteBuffer()).asInt();
    }

    /** Keeps the file open until {@link #unpin}, unless it is closed already. */
    public void pin() {
        room.pin();
    }

    public void unpin() {
        room.unpin();
    }

    public void discard() {
        room.discard();
    }

    public boolean isDiscarded() {
        return room.isDiscarded();
    }
}
