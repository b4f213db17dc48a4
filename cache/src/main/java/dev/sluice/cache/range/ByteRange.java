package dev.sluice.cache.range;

import static com.google.common.base.Preconditions.checkArgument;
import static java.lang.Math.toIntExact;

import io.airlift.slice.Slice;
import java.util.ArrayList;
import java.util.List;

/** Consecutive bytes of a file. */
public record ByteRange(long offset, int length) {
    public ByteRange {
        checkArgument(offset >= 0 && length >= 0, "%s bytes at offset %s are no range", length, offset);
    }

    public static ByteRange between(long start, long end) {
        return new ByteRange(start, toIntExact(end - start));
    }

    public long end() {
        return offset + length;
    }

    /** The bytes in both this range and one that overlaps it. */
    public ByteRange intersect(ByteRange other) {
        return between(Math.max(offset, other.offset), Math.min(end(), other.end()));
    }

    /** Cuts this range at every multiple of a size. */
    public List<ByteRange> cut(int size) {
        List<ByteRange> pieces = new ArrayList<>();
        for (long start = offset; start < end(); start = pieces.getLast().end()) {
            pieces.add(between(start, Math.min(end(), (start / size + 1) * size)));
        }
        return pieces;
    }

    /** A part of this range's bytes, not copied. */
    public Slice slice(Slice bytes, ByteRange part) {
        return bytes.slice(toIntExact(part.offset - offset), part.length);
    }
}
