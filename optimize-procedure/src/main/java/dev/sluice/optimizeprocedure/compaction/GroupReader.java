package dev.sluice.optimizeprocedure.compaction;

import com.google.common.collect.Lists;
import dev.sluice.datafile.column.RowTracking;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.concurrent.Pipe;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.TableSchema;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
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
        List<ColumnRef> columns = new ArrayList<>(Lists.transform(schema.dataColumns(), schema::ref));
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
        List<Optional<Block>> constants = schema.struct().fields().stream()
                .map(column ->
                        Optional.of(column).filter(schema::isPartitionColumn).map(_ -> partitionValue(column, file)))
                .toList();
        bench.read(file, 0, file.size(), request, readerBytes::set, stored -> {
            Page page = complete(stored.getPage(), constants, file);
            queuedBytes.addAndGet(page.getSizeInBytes());
            pages.accept(page);
        });
    }

    private Block partitionValue(DeltaField column, SourceFile file) {
        Type type = bench.types().toTrino(column.type());
        Object value = PartitionValues.of(rewrite.schema().ref(column), partition.values(), file.path());
        return TypeUtils.writeNativeValue(type, StoredValues.toTrino(type, value));
    }

    private Page complete(Page stored, List<Optional<Block>> constants, SourceFile file) {
        List<Block> blocks = new ArrayList<>();
        int channel = 0;
        for (Optional<Block> constant : constants) {
            blocks.add(
                    constant.isPresent()
                            ? RunLengthEncodedBlock.create(constant.get(), stored.getPositionCount())
                            : stored.getBlock(channel++));
        }
        if (rewrite.tracking().isPresent()) {
            blocks.add(RowTracking.rowIds(stored.getBlock(channel), stored.getBlock(channel + 2), file.baseRowId()));
            blocks.add(RowTracking.commitVersions(stored.getBlock(channel + 1), file.defaultRowCommitVersion()));
        }
        return new Page(stored.getPositionCount(), blocks.toArray(Block[]::new));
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
