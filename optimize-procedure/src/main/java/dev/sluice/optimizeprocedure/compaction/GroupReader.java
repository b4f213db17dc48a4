package dev.sluice.optimizeprocedure.compaction;

import dev.sluice.datafile.column.RowTracking;
import dev.sluice.datafile.read.ConstantColumns;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.concurrent.Pipe;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.TableSchema;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The live rows of a group of files, in order and exactly as stored. Later files are fetched and decoded meanwhile. */
public final class GroupReader implements AutoCloseable {
    /** The files that are open beside the first are at most this large together. */
    private static final long BYTES_AHEAD = 32L << 20;

    private static final long SMALL_FILE_BYTES = 1 << 20;

    /** Trino's reader starts with pages of one row and doubles them, so even a small file has a dozen. */
    private static final int PAGES_OF_SMALL_FILE = 32;

    private static final int PAGES_OF_LARGE_FILE = 2;

    private final Workbench bench;
    private final Rewrite rewrite;
    private final ReadRequest request;
    private final Partition partition;
    private final Deque<SourceFile> waiting;
    private final Deque<OpenFile> open = new ArrayDeque<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private long completedBytes;
    private long completedRows;

    private record OpenFile(SourceFile file, Pipe<Page> pages, AtomicLong readerBytes) {}

    public GroupReader(Workbench bench, Rewrite rewrite, FileGroup group) {
        TableSchema schema = rewrite.schema();
        List<ColumnRef> columns = new ArrayList<>(schema.dataRefs());
        rewrite.tracking().ifPresent(tracking -> columns.addAll(tracking.refs()));
        this.bench = bench;
        this.rewrite = rewrite;
        this.request = bench.request(schema, columns, rewrite.tracking().isPresent());
        this.partition = group.partition();
        this.waiting = new ArrayDeque<>(group.files());
    }

    /** Empty at the end. */
    public Optional<Page> next() {
        while (!open.isEmpty() || !waiting.isEmpty()) {
            openMore();
            Optional<Page> page = open.getFirst().pages().take();
            if (page.isPresent()) {
                queuedBytes.addAndGet(-page.get().getSizeInBytes());
                completedRows += page.get().getPositionCount();
                return page;
            }
            completedBytes += open.removeFirst().file().size();
        }
        return Optional.empty();
    }

    private void openMore() {
        while (!waiting.isEmpty() && (open.isEmpty() || hasRoomFor(waiting.getFirst()))) {
            SourceFile file = waiting.removeFirst();
            AtomicLong readerBytes = new AtomicLong();
            int capacity = file.size() <= SMALL_FILE_BYTES ? PAGES_OF_SMALL_FILE : PAGES_OF_LARGE_FILE;
            open.add(new OpenFile(
                    file,
                    Pipe.start(bench.executor(), capacity, pages -> read(file, readerBytes, pages)),
                    readerBytes));
        }
    }

    private boolean hasRoomFor(SourceFile file) {
        return open.size() < bench.filesAhead()
                && open.stream().skip(1).mapToLong(ahead -> ahead.file().size()).sum() + file.size() <= BYTES_AHEAD;
    }

    private void read(SourceFile file, AtomicLong readerBytes, Consumer<Page> pages) {
        TableSchema schema = rewrite.schema();
        ConstantColumns constants = ConstantColumns.ofPartition(
                schema, schema.struct().fields(), bench.types(), partition.values(), file.path());
        bench.read(file, 0, file.size(), request, readerBytes::set, stored -> {
            Page page = complete(stored.getPage(), constants, file);
            queuedBytes.addAndGet(page.getSizeInBytes());
            pages.accept(page);
        });
    }

    private Page complete(Page stored, ConstantColumns constants, SourceFile file) {
        Page rows = constants.fill(stored.getPositionCount(), stored::getBlock);
        if (rewrite.tracking().isEmpty()) {
            return rows;
        }
        int positions = stored.getChannelCount() - 1;
        Block ids = RowTracking.rowIds(stored.getBlock(positions - 2), stored.getBlock(positions), file.baseRowId());
        Block versions = RowTracking.commitVersions(stored.getBlock(positions - 1), file.defaultRowCommitVersion());
        return rows.appendColumn(ids).appendColumn(versions);
    }

    public long completedBytes() {
        return completedBytes;
    }

    public long completedRows() {
        return completedRows;
    }

    public long retainedBytes() {
        return queuedBytes.get()
                + open.stream().mapToLong(file -> file.readerBytes().get()).sum();
    }

    @Override
    public void close() {
        open.forEach(file -> file.pages().close());
        open.clear();
        waiting.clear();
    }
}
