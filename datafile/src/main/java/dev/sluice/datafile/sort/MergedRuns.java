package dev.sluice.datafile.sort;

import com.google.common.collect.AbstractIterator;
import io.trino.spi.Page;
import jakarta.annotation.Nullable;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;

/** Merges sorted runs of keyed pages. Of equal keys, the earlier run's comes first. */
final class MergedRuns extends AbstractIterator<Page> {
    private final PriorityQueue<Cursor> cursors = new PriorityQueue<>(Cursor::compare);
    private final RowGatherer gatherer;

    MergedRuns(List<Iterator<Page>> runs, RowGatherer gatherer) {
        this.gatherer = gatherer;
        for (int run = 0; run < runs.size(); run++) {
            if (runs.get(run).hasNext()) {
                cursors.add(new Cursor(run, runs.get(run)));
            }
        }
    }

    @Override
    protected @Nullable Page computeNext() {
        if (cursors.isEmpty()) {
            return endOfData();
        }
        while (!cursors.isEmpty() && !gatherer.isFull()) {
            Cursor least = cursors.remove();
            gatherer.add(least.page, least.position);
            if (least.advance()) {
                cursors.add(least);
            }
        }
        return gatherer.build();
    }

    private static final class Cursor {
        private final int run;
        private final Iterator<Page> pages;
        private KeyedPage page;
        private int position;

        Cursor(int run, Iterator<Page> pages) {
            this.run = run;
            this.pages = pages;
            this.page = KeyedPage.of(pages.next());
        }

        boolean advance() {
            if (++position < page.page().getPositionCount()) {
                return true;
            }
            if (!pages.hasNext()) {
                return false;
            }
            page = KeyedPage.of(pages.next());
            position = 0;
            return true;
        }

        int compare(Cursor other) {
            int order = page.compare(position, other.page, other.position);
            return order != 0 ? order : Integer.compare(run, other.run);
        }
    }
}
