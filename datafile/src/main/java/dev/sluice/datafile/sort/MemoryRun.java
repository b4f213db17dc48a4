package dev.sluice.datafile.sort;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ImmutableList;
import io.trino.spi.Page;
import jakarta.annotation.Nullable;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;

/** The rows of pages in memory, by their keys. Equal keys keep their order. */
final class MemoryRun extends AbstractIterator<Page> {
    /** What sorting takes for each row. */
    static final int BYTES_PER_ROW = Long.BYTES + Integer.BYTES;

    private final List<KeyedPage> pages;
    private final RowGatherer gatherer;
    private final int[] firstRowOfPage;
    private final int[] pageOfRow;

    /** Four bytes of a row's key above the row's number, so that sorting primitives does the work. */
    private final long[] entries;

    private int next;

    /** Entries whose keys are equal up to an offset. */
    private record Tie(int start, int end, int offset) {}

    MemoryRun(List<KeyedPage> pages, RowGatherer gatherer) {
        this.pages = ImmutableList.copyOf(pages);
        this.gatherer = gatherer;
        this.firstRowOfPage = new int[pages.size() + 1];
        for (int page = 0; page < pages.size(); page++) {
            firstRowOfPage[page + 1] =
                    firstRowOfPage[page] + pages.get(page).page().getPositionCount();
        }
        this.pageOfRow = new int[firstRowOfPage[pages.size()]];
        for (int page = 0; page < pages.size(); page++) {
            Arrays.fill(pageOfRow, firstRowOfPage[page], firstRowOfPage[page + 1], page);
        }
        this.entries = LongStream.range(0, pageOfRow.length).toArray();
        Deque<Tie> ties = new ArrayDeque<>(List.of(new Tie(0, entries.length, 0)));
        while (!ties.isEmpty()) {
            sort(ties.pop(), ties);
        }
    }

    private void sort(Tie tie, Deque<Tie> remaining) {
        for (int index = tie.start(); index < tie.end(); index++) {
            int row = (int) entries[index];
            entries[index] = ((long) page(row).digit(position(row), tie.offset()) << Integer.SIZE) | row;
        }
        Arrays.sort(entries, tie.start(), tie.end());
        int offset = tie.offset() + Integer.BYTES;
        int start = tie.start();
        while (start < tie.end()) {
            int end = start + 1;
            while (end < tie.end() && entries[end] >> Integer.SIZE == entries[start] >> Integer.SIZE) {
                end++;
            }
            // No key is the start of another, so where one of a tie ends, all do.
            int row = (int) entries[start];
            if (end - start > 1 && page(row).keys().getSliceLength(position(row)) > offset) {
                remaining.push(new Tie(start, end, offset));
            }
            start = end;
        }
    }

    @Override
    protected @Nullable Page computeNext() {
        if (next == entries.length) {
            return endOfData();
        }
        while (next < entries.length && !gatherer.isFull()) {
            int row = (int) entries[next++];
            gatherer.add(page(row), position(row));
        }
        return gatherer.build();
    }

    private KeyedPage page(int row) {
        return pages.get(pageOfRow[row]);
    }

    private int position(int row) {
        return row - firstRowOfPage[pageOfRow[row]];
    }
}
