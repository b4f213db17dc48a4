package dev.sluice.datafile.index;

import static com.google.common.base.Preconditions.checkState;

import io.airlift.slice.OutputStreamSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Writes one segment. It is not synced: one that a power cut tears fails its checksums. */
final class SegmentOutput implements Closeable {
    private final IndexDefinition index;
    private final SliceOutput output;
    private final long salt = ThreadLocalRandom.current().nextLong();
    private int blocks;
    private long size;

    SegmentOutput(IndexDefinition index, OutputStream output) {
        this.index = index;
        this.output = new OutputStreamSliceOutput(output, 64 << 10);
    }

    void writeBlock(Slice bytes) {
        output.writeBytes(bytes);
        output.writeInt(SegmentFormat.blockChecksum(salt, blocks++, bytes));
        size += bytes.length() + SegmentFormat.CHECKSUM_BYTES;
    }

    void writeDirectory(List<Zone> zones, Layout layout) {
        checkState(layout.blockCount() == blocks && layout.bodyBytes() == size, "the layout is not that of the blocks");
        Slice footer = SegmentFormat.encode(index, new SegmentFormat.Directory(salt, zones, layout));
        output.writeBytes(footer);
        size += footer.length();
    }

    long size() {
        return size;
    }

    @Override
    public void close() throws IOException {
        output.close();
    }
}
