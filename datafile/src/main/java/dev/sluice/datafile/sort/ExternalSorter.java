package dev.sluice.datafile.sort;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import dev.sluice.datafile.memory.WriteMemory;
import dev.sluice.log.lists.MoreLists;
import io.trino.spi.Page;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;

/** A stable sort of any number of rows in bounded memory. */
public final class ExternalSorter implements AutoCloseable {
    private static final int MAX_BUFFERED_ROWS = 1 << 26;

    private final List<Type> types;
    private final List<Type> keyedTypes;
    private final KeyEncoder keys;
    private final SortSettings settings;
    private final WriteMemory.Account memory;
    private final List<KeyedPage> buffered = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private long bufferedBytes;
    private int bufferedRows;
    private long spilledBytes;

    /** @param level how often its rows have been merged */
    private record Run(SpillFile file, int level) {}

    public ExternalSorter(List<Type> types, List<SortKey> keys, SortSettings settings) {
        this.types = ImmutableList.copyOf(types);
        this.keyedTypes = MoreLists.append(types, VarbinaryType.VARBINARY);
        this.keys = new KeyEncoder(types, keys);
        this.settings = settings;
        this.memory = settings.pool().newAccount();
    }

    public void add(Page page) {
        int count = page.getPositionCount();
        if (count == 0) {
            return;
        }
        Page keyed = page.appendColumn(keys.encode(page));
        if (keyed.getRetainedSizeInBytes() > 2 * keyed.getSizeInBytes()) {
            // It may be a small part of a large page, all of which it would keep in memory.
            keyed.compact();
        }
        long bytes = keyed.getRetainedSizeInBytes() + (long) count * MemoryRun.BYTES_PER_ROW;
        if (!memory.trySet(bufferedBytes + bytes) && bufferedBytes > settings.leastRunBytes()) {
            spill();
        }
        buffered.add(KeyedPage.of(keyed));
        bufferedRows += count;
        bufferedBytes += bytes;
        memory.set(bufferedBytes);
        if (bufferedBytes >= settings.memoryBytes() || bufferedRows >= MAX_BUFFERED_ROWS) {
            spill();
        }
    }

    /** All rows in order. Add none until {@link #close} has made the sorter empty again. */
    public Iterator<Page> sorted() {
        if (runs.isEmpty()) {
            return interruptible(new MemoryRun(buffered, new RowGatherer(types, settings.pageBytes())));
        }
        if (!buffered.isEmpty()) {
            spill();
        }
        return merge(runs, types);
    }

    public long retainedBytes() {
        return bufferedBytes;
    }

    public long spilledBytes() {
        return spilledBytes;
    }

    @Override
    public void close() {
        clearBuffer();
        release(runs);
    }

    private void spill() {
        write(interruptible(new MemoryRun(buffered, new RowGatherer(keyedTypes, settings.pageBytes()))), 0);
        clearBuffer();
        // Merging equals as they pile up bounds the open files, and rewrites a row only a logarithmic number of times.
        while (runs.size() >= SortSettings.FAN_IN
                && runs.get(runs.size() - SortSettings.FAN_IN).level()
                        == runs.getLast().level()) {
            int end = runs.size();
            int start = end - SortSettings.FAN_IN;
            write(merge(runs.subList(start, end), keyedTypes), runs.getLast().level() + 1);
            release(runs.subList(start, end));
            memory.set(0);
        }
    }

    private void write(Iterator<Page> pages, int level) {
        SpillFile file = new SpillFile(settings.spillDirectory());
        runs.add(new Run(file, level));
        spilledBytes += file.write(pages);
    }

    private Iterator<Page> merge(List<Run> merged, List<Type> outputTypes) {
        // A page of each run is held, as it was read and as blocks.
        memory.set(2L * merged.size() * settings.pageBytes());
        return interruptible(new MergedRuns(
                merged.stream().map(run -> run.file().read()).toList(),
                new RowGatherer(outputTypes, settings.pageBytes())));
    }

    private void clearBuffer() {
        buffered.clear();
        memory.set(0);
        bufferedBytes = 0;
        bufferedRows = 0;
    }

    private static void release(List<Run> released) {
        released.forEach(run -> run.file().close());
        released.clear();
    }

    private static Iterator<Page> interruptible(Iterator<Page> pages) {
        return Iterators.transform(pages, page -> {
            if (Thread.currentThread().isInterrupted()) {
                throw new CancellationException("The statement has ended");
            }
            return page;
        });
    }
}
