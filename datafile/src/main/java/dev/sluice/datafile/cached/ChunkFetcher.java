package dev.sluice.datafile.cached;

import static java.util.Objects.requireNonNull;

import dev.sluice.cache.range.ByteRange;
import dev.sluice.cache.read.PendingRead;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.parquet.PageChecksums;
import io.airlift.slice.Slice;
import io.trino.memory.context.LocalMemoryContext;
import io.trino.parquet.ChunkKey;
import io.trino.parquet.ChunkReader;
import jakarta.annotation.Nullable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Fetches the column chunks of a split ahead of the decoder, side by side. Trino loads a column only when a row needs it,
 * so this guesses from the row groups before which columns will be needed.
 */
final class ChunkFetcher {
    /** Trino runs about four splits for each processor, and together they take at most a sixteenth of the heap. */
    private static final long READ_AHEAD_BYTES = Math.clamp(
            Runtime.getRuntime().maxMemory() / 16 / (4L * Runtime.getRuntime().availableProcessors()),
            4 << 20,
            32 << 20);

    private static final int NO_GROUP = -1;
    private static final int ALL_GROUPS = Integer.MAX_VALUE;

    private final Function<List<ByteRange>, List<PendingRead>> starter;
    private final int pieceBytes;
    private final long requestBytes;
    private final ColumnForecast forecast;
    private final LocalMemoryContext memory;
    /** In the order in which they will be needed. */
    private final Set<Piece> unstarted = new LinkedHashSet<>();
    /** The last row group for which each column is fetched unasked. */
    private final Map<ChunkKey, Integer> horizons = new HashMap<>();

    private int groups;
    private int lastSurprise = Integer.MIN_VALUE;
    private long heldBytes;
    private long aheadBytes;

    ChunkFetcher(
            Function<List<ByteRange>, List<PendingRead>> starter,
            int pieceBytes,
            long requestBytes,
            ColumnForecast forecast,
            LocalMemoryContext memory) {
        this.starter = starter;
        this.pieceBytes = pieceBytes;
        this.requestBytes = requestBytes;
        this.forecast = forecast;
        this.memory = memory;
    }

    /** Takes the next row group. */
    Map<ChunkKey, List<? extends ChunkReader>> plan(Map<ChunkKey, List<ByteRange>> chunks, Optional<FileSeal> seal) {
        Map<ChunkKey, List<? extends ChunkReader>> readers = new HashMap<>();
        List<Piece> all = new ArrayList<>();
        chunks.forEach((column, ranges) -> {
            horizons.putIfAbsent(
                    column, forecast.isNeededFirst(column) && !forecast.isDecoded(column) ? ALL_GROUPS : NO_GROUP);
            double total = ranges.stream().mapToLong(ByteRange::length).sum();
            PageChecksums checksums = new PageChecksums(seal);
            List<Piece> pieces = new ArrayList<>();
            long before = 0;
            for (ByteRange range : ranges) {
                for (ByteRange part : range.cut(pieceBytes)) {
                    pieces.add(new Piece(column, groups, part, before / total, checksums));
                    before += part.length();
                }
            }
            readers.put(column, pieces);
            all.addAll(pieces);
        });
        all.sort(Comparator.comparingDouble(piece -> piece.progress));
        unstarted.addAll(all);
        groups++;
        return readers;
    }

    /** Starts on the columns that are sure to be needed, and returns a wait for the first bytes of each. */
    CompletableFuture<?> begin() {
        List<Piece> firsts = unstarted.stream()
                .takeWhile(piece -> piece.group == 0 && piece.progress == 0)
                .filter(piece -> horizons.get(piece.column) == ALL_GROUPS)
                .toList();
        if (!firsts.isEmpty()) {
            demand(firsts.getFirst());
        }
        return CompletableFuture.allOf(firsts.stream()
                .flatMap(piece -> Stream.ofNullable(piece.pending))
                .map(PendingRead::downloaded)
                .toArray(CompletableFuture<?>[]::new));
    }

    private void demand(Piece needed) {
        if (needed.group > horizons.getOrDefault(needed.column, NO_GROUP)) {
            expectMore(needed);
        }
        // Topping up only at half keeps the requests large.
        if (needed.pending != null && aheadBytes > READ_AHEAD_BYTES / 2) {
            return;
        }
        List<Piece> batch = new ArrayList<>();
        long room = READ_AHEAD_BYTES - aheadBytes;
        long owedToColumn = needed.pending == null ? requestBytes : 0;
        for (Piece piece : unstarted) {
            if (piece == needed
                    || (owedToColumn > 0 && piece.group == needed.group && piece.column.equals(needed.column))) {
                owedToColumn -= piece.range.length();
            } else if (room <= 0 && piece.group > needed.group) {
                break;
            } else if (room <= 0 || piece.group > horizons.getOrDefault(piece.column, NO_GROUP)) {
                continue;
            }
            room -= piece.range.length();
            batch.add(piece);
        }
        start(batch);
    }

    /** Rows have passed the filter, so the other columns are due: in this row group or, the second time running, in all. */
    private void expectMore(Piece needed) {
        int horizon = lastSurprise == needed.group - 1 ? ALL_GROUPS : needed.group;
        lastSurprise = needed.group;
        horizons.replaceAll((column, known) ->
                column.equals(needed.column) || !forecast.isDecoded(column) ? Math.max(known, horizon) : known);
    }

    private void start(List<Piece> batch) {
        if (batch.isEmpty()) {
            return;
        }
        long bytes = batch.stream().mapToLong(piece -> piece.range.length()).sum();
        account(bytes);
        List<PendingRead> reads =
                starter.apply(batch.stream().map(piece -> piece.range).toList());
        aheadBytes += bytes;
        for (int index = 0; index < batch.size(); index++) {
            batch.get(index).pending = reads.get(index);
            unstarted.remove(batch.get(index));
        }
    }

    private void account(long bytes) {
        heldBytes += bytes;
        // This context never blocks: past the limit, it throws.
        var _ = memory.setBytes(heldBytes);
    }

    private final class Piece implements ChunkReader {
        private final ChunkKey column;
        private final int group;
        private final ByteRange range;
        private final double progress;
        private final PageChecksums checksums;
        private @Nullable PendingRead pending;
        private boolean wasRead;

        /** @param progress the share of its chunk that comes before it */
        Piece(ChunkKey column, int group, ByteRange range, double progress, PageChecksums checksums) {
            this.column = column;
            this.group = group;
            this.range = range;
            this.progress = progress;
            this.checksums = checksums;
        }

        @Override
        public long getDiskOffset() {
            return range.offset();
        }

        @Override
        public Slice read() throws IOException {
            demand(this);
            wasRead = true;
            aheadBytes -= range.length();
            Slice bytes = requireNonNull(pending).get();
            checksums.check(bytes, range.offset());
            return bytes;
        }

        @Override
        public void free() {
            unstarted.remove(this);
            if (pending == null) {
                return;
            }
            pending = null;
            account(-range.length());
            if (!wasRead) {
                aheadBytes -= range.length();
                horizons.merge(column, group, Math::min);
            }
        }
    }
}
