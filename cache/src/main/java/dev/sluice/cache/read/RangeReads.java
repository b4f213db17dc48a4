package dev.sluice.cache.read;

import static java.lang.Math.toIntExact;

import dev.sluice.cache.range.ByteRange;
import dev.sluice.cache.range.Extent;
import dev.sluice.cache.range.FileKey;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Puts a file's ranges together from the disk, from others' downloads and from downloads of its own. */
record RangeReads(CachedFile file, FileKey key, NodeCache node, boolean fills) {

    /** @param holder the extent's when the read began; empty if it was gone by then */
    private record Part(Extent extent, ByteRange range, Optional<Extent.Holder> holder) {}

    /** @param awaited whether the caller is about to wait for the first range, and so may as well download it */
    List<PendingRead> start(List<ByteRange> ranges, long mergeDistance, boolean awaited) {
        List<Download> downloads = new ArrayList<>();
        Map<ByteRange, PendingRead> reads = new HashMap<>();
        try {
            for (ByteRange range : ranges.stream()
                    .distinct()
                    .sorted(Comparator.comparingLong(ByteRange::offset))
                    .toList()) {
                List<Part> parts = new ArrayList<>();
                for (Extent extent : cover(range, mergeDistance, downloads)) {
                    parts.add(new Part(extent, range.intersect(extent.range()), extent.holder()));
                }
                reads.put(range, new DownloadedRead(() -> assemble(range, parts), downloadsOf(parts)));
            }
        } finally {
            // Others may be waiting for them already.
            downloads.stream().skip(awaited ? 1 : 0).forEach(node::inBackground);
            if (awaited && !downloads.isEmpty()) {
                downloads.getFirst().run();
            }
        }
        return ranges.stream().map(reads::get).toList();
    }

    private static List<Download> downloadsOf(List<Part> parts) {
        List<Download> downloads = new ArrayList<>();
        for (Part part : parts) {
            if (part.holder().orElse(null) instanceof Download download) {
                downloads.add(download);
            }
        }
        return downloads;
    }

    private List<Extent> cover(ByteRange range, long mergeDistance, List<Download> downloads) {
        if (range.length() == 0) {
            return List.of();
        }
        return node.index()
                .cover(
                        key,
                        range,
                        gap -> gap.cut(node.settings().pageBytes()).stream()
                                .map(piece -> claim(piece, mergeDistance, downloads))
                                .toList());
    }

    private Extent claim(ByteRange range, long mergeDistance, List<Download> downloads) {
        if (downloads.isEmpty() || !downloads.getLast().shouldTake(range, mergeDistance)) {
            downloads.add(new Download(file));
        }
        Extent extent = new Extent(key, range, node.settings().lifetime().now(), downloads.getLast());
        downloads.getLast().add(extent);
        node.disk().recordMiss();
        return extent;
    }

    private Slice assemble(ByteRange range, List<Part> parts) throws IOException {
        List<PendingRead> requested = parts.stream().map(this::request).toList();
        if (requested.size() == 1) {
            return requested.getFirst().get();
        }
        Slice bytes = Slices.allocate(range.length());
        for (int index = 0; index < parts.size(); index++) {
            bytes.setBytes(
                    toIntExact(parts.get(index).range().offset() - range.offset()),
                    requested.get(index).get());
        }
        return bytes;
    }

    private PendingRead request(Part part) {
        Extent extent = part.extent();
        if (part.holder().orElse(null) instanceof Download download && download.isOf(file)) {
            file.derivesFrom(extent.downloadedMillis());
            return () -> download.await(part.range());
        }
        if (node.settings().lifetime().isOver(extent.downloadedMillis())) {
            node.index().drop(extent);
            return () -> fetchAgain(part);
        }
        if (fills) {
            node.disk().recordUse(extent);
        }
        Supplier<Optional<Slice>> held = part.holder()
                .map(holder -> holder.request(extent, part.range()))
                .orElse(Optional::empty);
        return () -> {
            Optional<Slice> bytes = held.get();
            if (bytes.isEmpty()) {
                return fetchAgain(part);
            }
            file.derivesFrom(extent.downloadedMillis());
            file.countFromDisk(part.range().length());
            return bytes.get();
        };
    }

    /** Goes to storage without asking the disk again, and keeps the bytes if their place is free. */
    private Slice fetchAgain(Part part) throws IOException {
        node.disk().recordMiss();
        long now = node.settings().lifetime().now();
        Slice bytes = file.fetch(part.range());
        file.derivesFrom(now);
        Extent extent = new Extent(key, part.range(), now, (_, _) -> Optional::empty);
        if (node.index().add(extent)) {
            file.downloaded(extent, bytes);
        }
        return bytes;
    }
}
