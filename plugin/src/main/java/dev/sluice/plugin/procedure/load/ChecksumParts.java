package dev.sluice.plugin.procedure.load;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.util.Collection;
import java.util.List;

/** The fragments in which a load's writers pass the parts of its files' checksums on to the coordinator. */
final class ChecksumParts {
    /** The other fragments are JSON, and never start with this. */
    private static final byte MARK = 0;

    private static final int FILE = 1;
    private static final int PART = FILE + Integer.BYTES;

    private ChecksumParts() {}

    /** @param file its position among the load's files */
    static Slice fragment(int file, long part) {
        Slice fragment = Slices.allocate(PART + Long.BYTES);
        fragment.setByte(0, MARK);
        fragment.setInt(FILE, file);
        fragment.setLong(PART, part);
        return fragment;
    }

    /** The checksum of each file. */
    static long[] sum(Collection<Slice> fragments, int files) {
        long[] checksums = new long[files];
        for (Slice fragment : fragments) {
            if (fragment.getByte(0) == MARK) {
                checksums[fragment.getInt(FILE)] += fragment.getLong(PART);
            }
        }
        return checksums;
    }

    static List<Slice> others(Collection<Slice> fragments) {
        return fragments.stream()
                .filter(fragment -> fragment.getByte(0) != MARK)
                .toList();
    }
}
