package dev.sluice.datafile.index;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.hash.Hashing;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.XxHash64;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The frame that both kinds of segment share: blocks, a directory, and a trailer of four little-endian integers (the
 * directory's length, the version, a checksum of those three, the magic number). Every version keeps the trailer.
 */
final class SegmentFormat {
    static final int CHECKSUM_BYTES = Integer.BYTES;
    static final int TRAILER_BYTES = 4 * Integer.BYTES;

    private static final int VERSION = 1;
    private static final int MAGIC = utf8Slice("SLIX").getInt(0);
    private static final int MAX_DIRECTORY_BYTES = 256 << 20;

    private SegmentFormat() {}

    /** @param salt goes into each block's checksum, so that another segment's block does not pass */
    record Directory(long salt, List<Zone> zones, Layout layout) {}

    static int blockChecksum(long salt, int number, Slice bytes) {
        return checksum(bytes) ^ (int) XxHash64.hash(salt, number);
    }

    /** The directory and the trailer. */
    static Slice encode(IndexDefinition index, Directory directory) {
        SliceOutput output = new DynamicSliceOutput(1024);
        writeBytes(output, utf8Slice(index.identity()));
        output.writeLong(directory.salt());
        Map<IndexedFile, Integer> files = new LinkedHashMap<>();
        directory.zones().forEach(zone -> files.putIfAbsent(zone.file(), files.size()));
        output.writeInt(files.size());
        for (IndexedFile file : files.keySet()) {
            writeBytes(output, utf8Slice(file.path()));
            output.writeLong(file.size());
            output.writeLong(file.modificationTime());
        }
        output.writeInt(directory.zones().size());
        for (Zone zone : directory.zones()) {
            output.writeInt(files.get(zone.file()));
            output.writeLong(zone.fileRows());
            output.writeLong(zone.firstRow());
            output.writeInt(zone.rows());
        }
        directory.layout().writeTo(output);
        output.writeInt(output.size());
        output.writeInt(VERSION);
        output.writeInt(checksum(output.slice()));
        output.writeInt(MAGIC);
        return output.slice();
    }

    /** The length of the directory and the trailer, from the file's last bytes. */
    static int footerLength(SegmentFile file, Slice tail) {
        if (tail.length() < TRAILER_BYTES || tail.getInt(tail.length() - Integer.BYTES) != MAGIC) {
            throw new DamagedSegmentException(file.location(), "it has no trailer");
        }
        int length = tail.getInt(tail.length() - TRAILER_BYTES);
        if (length < 0 || length > Math.min(MAX_DIRECTORY_BYTES, file.size() - TRAILER_BYTES)) {
            throw new DamagedSegmentException(file.location(), "its directory cannot have %s bytes".formatted(length));
        }
        return length + TRAILER_BYTES;
    }

    static Directory decode(SegmentFile file, IndexDefinition index, Slice footer) {
        int checked = footer.length() - 2 * Integer.BYTES;
        if (footer.getInt(checked) != checksum(footer.slice(0, checked))) {
            throw new DamagedSegmentException(file.location(), "its directory fails its checksum");
        }
        int version = footer.getInt(checked - Integer.BYTES);
        if (version != VERSION) {
            throw new DamagedSegmentException(file.location(), "its version, %s, is unknown".formatted(version));
        }
        SliceInput input = footer.getInput();
        if (!readBytes(input).equals(utf8Slice(index.identity()))) {
            throw new DamagedSegmentException(file.location(), "it belongs to another index");
        }
        long salt = input.readLong();
        List<IndexedFile> files = new ArrayList<>();
        for (int left = input.readInt(); left > 0; left--) {
            files.add(new IndexedFile(readBytes(input).toStringUtf8(), input.readLong(), input.readLong()));
        }
        List<Zone> zones = new ArrayList<>();
        for (int left = input.readInt(); left > 0; left--) {
            zones.add(new Zone(files.get(input.readInt()), input.readLong(), input.readLong(), input.readInt()));
        }
        Layout layout =
                switch (index.kind()) {
                    case BLOOM -> BloomLayout.read(input, zones.size());
                    case SORTED -> SortedLayout.read(input);
                };
        if (layout.bodyBytes() + footer.length() != file.size()) {
            throw new DamagedSegmentException(file.location(), "its size is not that of its blocks");
        }
        return new Directory(salt, List.copyOf(zones), layout);
    }

    static void writeBytes(SliceOutput output, Slice bytes) {
        output.writeInt(bytes.length());
        output.writeBytes(bytes);
    }

    static Slice readBytes(SliceInput input) {
        return input.readSlice(input.readInt());
    }

    private static int checksum(Slice bytes) {
        return Hashing.crc32c().hashBytes(bytes.toByteBuffer()).asInt();
    }
}
