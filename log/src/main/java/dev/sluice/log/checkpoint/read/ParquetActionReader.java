package dev.sluice.log.checkpoint.read;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.concurrent.TaskGroup;
import dev.sluice.log.files.FileChunk;
import io.trino.parquet.Column;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.spi.connector.SourcePage;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.io.GroupColumnIO;

/** Reads actions from one Parquet file of a checkpoint. Row groups, and batches within them, run as separate tasks. */
record ParquetActionReader(CheckpointFile file, TaskGroup tasks, Consumer<List<Action>> consumer) {
    /** A file of up to so many rows is read whole, rather than believe its footer that it has no action of a kind. */
    private static final int FEW_ROWS = FileChunk.TARGET_FILES;

    void readAll(Set<ActionKind> kinds) {
        file.rowGroups().forEach(group -> tasks.submit(() -> read(group, kinds, Optional.empty())));
    }

    /** For kinds that few rows have. Each is read only as far as the footer says that there are more. */
    void readRare(Set<ActionKind> kinds) {
        boolean isSmall = file.rowCount() <= FEW_ROWS;
        for (BlockMetadata group : file.rowGroups()) {
            Map<ActionKind, Long> expected = new EnumMap<>(ActionKind.class);
            for (ActionKind kind : kinds) {
                long count = isSmall ? group.rowCount() : CheckpointFile.countActions(group, kind);
                if (count > 0) {
                    expected.put(kind, count);
                }
            }
            if (!expected.isEmpty()) {
                tasks.submit(() -> readRare(group, expected));
            }
        }
    }

    private void readRare(BlockMetadata group, Map<ActionKind, Long> expected) {
        List<Column> channels = new ArrayList<>();
        Map<ActionKind, ActionColumn> open = columns(expected.keySet(), channels);
        if (open.isEmpty()) {
            return;
        }
        List<Action> found = new ArrayList<>();
        file.read(group, channels, Optional.empty(), (page, _) -> {
            open.forEach((kind, column) -> {
                int before = found.size();
                column.load(page).ifPresent(actions -> actions.accept(found));
                expected.merge(kind, (long) before - found.size(), Long::sum);
            });
            open.keySet().removeIf(kind -> expected.get(kind) <= 0);
            return !open.isEmpty();
        });
        consumer.accept(found);
    }

    /** @param rows of the group, if not all of them are wanted */
    void read(BlockMetadata group, Set<ActionKind> kinds, Optional<BitSet> rows) {
        List<Column> channels = new ArrayList<>();
        Collection<ActionColumn> columns = columns(kinds, channels).values();
        if (columns.isEmpty()) {
            return;
        }
        Batch batch = new Batch();
        file.read(group, channels, rows, (page, firstRow) -> {
            rows.map(all -> all.get(firstRow, firstRow + page.getPositionCount()))
                    .filter(wanted -> wanted.cardinality() < page.getPositionCount())
                    .ifPresent(wanted -> page.selectPositions(wanted.stream().toArray(), 0, wanted.cardinality()));
            batch.add(page, columns);
            return !tasks.hasFailed();
        });
        batch.submit();
    }

    private Map<ActionKind, ActionColumn> columns(Set<ActionKind> kinds, List<Column> channels) {
        return file.decode(() -> {
            Map<ActionKind, ActionColumn> columns = new EnumMap<>(ActionKind.class);
            // A column that is missing is null.
            kinds.forEach(kind -> file.find(List.of(kind.logName()))
                    .filter(GroupColumnIO.class::isInstance)
                    .ifPresent(stored -> columns.put(kind, new ActionColumn(kind, stored, file.columns(), channels))));
            return columns;
        });
    }

    /** The reader starts with tiny pages, and keeps to small ones where rows are large. */
    private final class Batch {
        private final List<Consumer<List<Action>>> pages = new ArrayList<>();
        private long rows;
        private long bytes;

        void add(SourcePage page, Collection<ActionColumn> columns) {
            columns.forEach(column -> column.load(page).ifPresent(pages::add));
            rows += page.getPositionCount();
            bytes += page.getRetainedSizeInBytes();
            if (rows >= FileChunk.TARGET_FILES - 1 || bytes >= CheckpointFile.MAX_BATCH_BYTES) {
                submit();
            }
        }

        void submit() {
            List<Consumer<List<Action>>> full = List.copyOf(pages);
            pages.clear();
            rows = 0;
            bytes = 0;
            if (!full.isEmpty()) {
                tasks.submit(() -> consumer.accept(file.decode(() -> {
                    List<Action> actions = new ArrayList<>();
                    full.forEach(page -> page.accept(actions));
                    return actions;
                })));
            }
        }
    }
}
