package dev.sluice.log.snapshot;

import com.google.common.base.Strings;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.Selection;
import io.airlift.slice.XxHash64;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntToLongFunction;
import java.util.stream.LongStream;

/** The files that a scan has passed on, so that it can go on by another way to the version and repeat none. Thread-safe. */
final class PassedFiles {
    /** They take 8 bytes each. */
    static final int MAX_FILES = 2_000_000;

    private final List<long[]> batches = new ArrayList<>();
    private final LongAdder found = new LongAdder();
    private long count;
    private volatile long[] hidden = new long[0];

    /** Returns how many there are now. */
    long add(Selection selection) {
        FileChunk files = selection.chunk().files();
        long[] prints =
                selection.positions().stream().mapToLong(fingerprints(files)).toArray();
        synchronized (this) {
            count += prints.length;
            if (count <= MAX_FILES) {
                batches.add(prints);
            }
            return count;
        }
    }

    /** Starts another way. Returns false if too many have been passed on to remember. */
    synchronized boolean startAgain() {
        hidden = batches.stream().flatMapToLong(LongStream::of).sorted().toArray();
        found.reset();
        return count <= MAX_FILES;
    }

    boolean hidesAny() {
        return hidden.length > 0;
    }

    LiveChunk hideIn(LiveChunk chunk) {
        long[] prints = hidden;
        if (prints.length == 0) {
            return chunk;
        }
        IntToLongFunction fingerprints = fingerprints(chunk.files());
        LiveChunk left =
                chunk.without(position -> Arrays.binarySearch(prints, fingerprints.applyAsLong(position)) >= 0);
        found.add(chunk.liveCount() - left.liveCount());
        return left;
    }

    /** Whether the other way had each of the files, as they were passed on, and no other that looks like one. */
    boolean wereAllFound() {
        return found.sum() == hidden.length;
    }

    private static IntToLongFunction fingerprints(FileChunk files) {
        return position -> {
            long partition = 0;
            for (String value : files.partitionValues(position).values()) {
                partition += Strings.nullToEmpty(value).hashCode();
            }
            return XxHash64.hash(
                    XxHash64.hash(files.pathHash(position) + partition, files.size(position)),
                    files.deletedRowCount(position));
        };
    }
}
