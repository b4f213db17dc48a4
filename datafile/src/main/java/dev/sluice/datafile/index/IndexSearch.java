package dev.sluice.datafile.index;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;

/** One condition put to one index. A segment is read once at most, and only when it covers enough candidates to pay. */
final class IndexSearch {
    private static final long ALWAYS_WORTH_BYTES = 2L * SegmentStore.MAX_READ_BYTES;
    private static final long NEVER_WORTH_BYTES = 64 << 20;
    /** What it costs to open a data file, in bytes that could be read instead. */
    private static final long OPEN_COST_BYTES = 128 << 10;

    private final IndexLookup lookup;
    private final IndexDefinition index;
    private final Probe probe;
    private final Map<Segment, Answer> answers = new ConcurrentHashMap<>();

    IndexSearch(IndexLookup lookup, IndexDefinition index, Probe probe) {
        this.lookup = lookup;
        this.index = index;
        this.probe = probe;
    }

    IndexKind kind() {
        return index.kind();
    }

    /** For each candidate of which some rows cannot match, the rows that may. */
    Map<Integer, RowRanges> search(BitSet candidates, IntFunction<IndexedFile> files) {
        IndexView view = lookup.view(index);
        if (view.segmentFiles().isEmpty()) {
            return Map.of();
        }
        Map<Integer, List<IndexView.Entry>> entries = new HashMap<>();
        Map<Segment, Long> savings = new HashMap<>();
        candidates.stream().forEach(position -> {
            IndexedFile file = files.apply(position);
            List<IndexView.Entry> ofFile = view.entriesOf(file);
            entries.put(position, ofFile);
            ofFile.forEach(entry ->
                    savings.merge(entry.segment(), (OPEN_COST_BYTES + file.size()) / ofFile.size(), Long::sum));
        });
        Map<Segment, BitSet> matches = new ConcurrentHashMap<>();
        lookup.parallel()
                .forEach(
                        List.copyOf(savings.keySet()),
                        segment -> answers.computeIfAbsent(segment, Answer::new)
                                .get(savings.get(segment))
                                .ifPresent(slots -> matches.put(segment, slots)));

        Map<Integer, RowRanges> rows = new HashMap<>();
        entries.forEach((position, ofFile) -> {
            List<Zone> excluded = new ArrayList<>();
            for (IndexView.Entry entry : ofFile) {
                BitSet slots = matches.get(entry.segment());
                if (slots != null && !slots.get(entry.slot())) {
                    excluded.add(entry.zone());
                }
            }
            if (!excluded.isEmpty()) {
                rows.put(position, Zone.rowsOutside(excluded));
            }
        });
        return rows;
    }

    private final class Answer {
        private final Segment segment;
        private Optional<BitSet> matches = Optional.empty();
        private boolean settled;
        private long possibleSaving;

        Answer(Segment segment) {
            this.segment = segment;
        }

        /** Candidates come chunk by chunk, so a segment that does not pay yet may pay later. */
        synchronized Optional<BitSet> get(long saving) {
            if (settled || segment.isDamaged()) {
                return matches;
            }
            possibleSaving += saving;
            Optional<BitSet> blocks = probe.blocks(segment);
            long cost = blocks.map(segment.layout()::bytesOf).orElse(Long.MAX_VALUE);
            if (cost > NEVER_WORTH_BYTES) {
                settled = true;
            } else if (cost <= Math.max(ALWAYS_WORTH_BYTES, possibleSaving / 4)) {
                settled = true;
                matches = lookup.read(segment, probe, blocks.orElseThrow());
            }
            return matches;
        }
    }
}
