package dev.sluice.datafile.sort;

import static io.trino.spi.type.BigintType.BIGINT;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.util.function.ObjLongConsumer;

/** Cuts sorted pages where a column of numbers changes. */
public final class PageRuns {
    private PageRuns() {}

    public static void forEach(Page page, int channel, ObjLongConsumer<Page> consumer) {
        Block numbers = page.getBlock(channel);
        int start = 0;
        while (start < page.getPositionCount()) {
            long number = BIGINT.getLong(numbers, start);
            int end = start + 1;
            while (end < page.getPositionCount() && BIGINT.getLong(numbers, end) == number) {
                end++;
            }
            consumer.accept(page.getRegion(start, end - start), number);
            start = end;
        }
    }
}
