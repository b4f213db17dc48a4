package dev.sluice.datafile.index;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.utf8Slice;
import static java.lang.Math.toIntExact;

import com.google.common.base.Splitter;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterables;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.cache.read.CachedFile;
import dev.sluice.log.error.Failures;
import dev.sluice.log.storage.TableStorage;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.airlift.slice.XxHash64;
import io.trino.filesystem.Location;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.BitSet;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;

/** A table's index folder, as one user sees it. A failure of the store is an {@link UncheckedIOException}. */
public final class SegmentStore {
    static final int MAX_READ_BYTES = 1 << 20;

    private static final String FOLDER = "_sluice/indexes";
    private static final String SUFFIX = ".index";
    private static final int TAIL_BYTES = 64 << 10;
    private static final int MAX_GAP_BYTES = 128 << 10;

    private final TableStorage storage;
    private final boolean cacheable;
    private final LongAdder requests = new LongAdder();
    private final LongAdder bytesRead = new LongAdder();

    /** For writing and upkeep, which read a segment once. */
    public SegmentStore(TableStorage storage) {
        this(storage, false);
    }

    SegmentStore(TableStorage storage, boolean cacheable) {
        this.storage = storage;
        this.cacheable = cacheable;
    }

    public Location folder() {
        return storage.logFile(FOLDER);
    }

    AccessScope scope() {
        return storage.scope();
    }

    public List<SegmentFile> list() {
        requests.increment();
        return Failures.unchecked(() -> storage.list(folder()).stream()
                .filter(file -> file.name().endsWith(SUFFIX))
                .map(file -> new SegmentFile(
                        folder().appendPath(file.name()), file.size(), Instant.ofEpochMilli(file.modifiedMillis())))
                .toList());
    }

    /** Reads a segment's directory. */
    public Segment open(IndexDefinition index, SegmentFile file) {
        int tailLength = (int) Math.min(file.size(), TAIL_BYTES);
        Slice tail = tailLength == 0 ? Slices.EMPTY_SLICE : read(file, file.size() - tailLength, tailLength);
        int footerLength = SegmentFormat.footerLength(file, tail);
        Slice footer = footerLength <= tailLength
                ? tail.slice(tailLength - footerLength, footerLength)
                : read(file, file.size() - footerLength, footerLength);
        return new Segment(
                file,
                SegmentFormat.decode(file, index, footer),
                tailLength == file.size() ? Optional.of(tail.copy(0, tailLength - footerLength)) : Optional.empty());
    }

    /** The wanted blocks in order, those that lie close together read with one request. */
    Iterator<SegmentBlock> blocks(Segment segment, BitSet wanted) {
        Layout layout = segment.layout();
        return new AbstractIterator<>() {
            private int next = wanted.nextSetBit(0);
            private Slice buffer = segment.body().orElse(Slices.EMPTY_SLICE);
            private long bufferStart;

            @Override
            protected @Nullable SegmentBlock computeNext() {
                if (next < 0) {
                    return endOfData();
                }
                int block = next;
                next = wanted.nextSetBit(block + 1);
                long start = layout.offset(block);
                long end = layout.offset(block + 1);
                if (end > bufferStart + buffer.length()) {
                    buffer = read(segment.file(), start, toIntExact(endOfRead(layout, wanted, block) - start));
                    bufferStart = start;
                }
                return segment.verify(block, buffer.slice(toIntExact(start - bufferStart), toIntExact(end - start)));
            }
        };
    }

    private static long endOfRead(Layout layout, BitSet wanted, int first) {
        long end = layout.offset(first + 1);
        for (int block = wanted.nextSetBit(first + 1);
                block >= 0
                        && layout.offset(block) - end <= MAX_GAP_BYTES
                        && layout.offset(block + 1) - layout.offset(first) <= MAX_READ_BYTES;
                block = wanted.nextSetBit(block + 1)) {
            end = layout.offset(block + 1);
        }
        return end;
    }

    SegmentSource source(Segment segment) {
        long buffer = Math.min(segment.file().size(), MAX_READ_BYTES) + 2L * SortedWriter.BLOCK_BYTES;
        return new SegmentSource(segment.zones(), segment.layout(), buffer, wanted -> blocks(segment, wanted));
    }

    private Slice read(SegmentFile file, long position, int length) {
        requests.increment();
        bytesRead.add(length);
        try {
            CachedFile input = cacheable
                    ? storage.immutableFile(file.location(), file.size())
                    : CachedFile.uncached(storage.fileSystem().newInputFile(file.location(), file.size()));
            return input.read(position, length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** @param owner the name of a data file of the write that makes the segment, or empty text */
    Location newLocation(IndexDefinition index, String owner) {
        return folder().appendPath(index.prefix() + digest(owner) + "-" + UUID.randomUUID() + SUFFIX);
    }

    OutputStream create(Location location) throws IOException {
        return storage.fileSystem().newOutputFile(location).create();
    }

    public void deleteSegments(Collection<SegmentFile> segments) {
        delete(segments.stream().map(SegmentFile::location).toList());
    }

    void delete(Collection<Location> segments) {
        if (segments.isEmpty()) {
            return;
        }
        Failures.runUnchecked(() -> storage.fileSystem().deleteFiles(segments));
    }

    /** Removes the segments that were written along with data files that will never be committed. */
    public void discard(Collection<Location> dataFiles) {
        if (dataFiles.isEmpty()) {
            return;
        }
        Set<String> owners =
                dataFiles.stream().map(file -> digest(file.fileName())).collect(toImmutableSet());
        delete(list().stream()
                .map(SegmentFile::location)
                .filter(segment ->
                        owners.contains(Iterables.get(Splitter.on('-').split(segment.fileName()), 2, "")))
                .toList());
    }

    static String digest(String text) {
        return HexFormat.of().toHexDigits(XxHash64.hash(utf8Slice(text)));
    }

    long requests() {
        return requests.sum();
    }

    long bytesRead() {
        return bytesRead.sum();
    }
}
