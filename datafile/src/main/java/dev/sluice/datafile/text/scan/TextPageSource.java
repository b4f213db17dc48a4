package dev.sluice.datafile.text.scan;

import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.datafile.text.format.TextRange;
import dev.sluice.datafile.text.format.TextRequest;
import dev.sluice.datafile.text.source.TextReader;
import dev.sluice.datafile.text.source.TextSource;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of one range of a text file. Nothing is read before the first page is asked for. */
public final class TextPageSource implements ConnectorPageSource {
    private static final int MAX_RECORDS_PER_PAGE = 16_384;

    private final TextSource source;
    private final Layout.Finder finder;
    private final TextRange range;
    private final TextRequest request;
    private final Misfits misfits;
    private final MemoryContext memory;
    private final AbsentValues absent;
    private final PageBuilder page;
    private @Nullable TextReader text;
    private @Nullable RowReader rows;
    private boolean finished;

    public TextPageSource(
            TextSource source, Layout.Finder finder, TextRange range, TextRequest request, MemoryContext memory) {
        this.memory = memory;
        this.absent = new AbsentValues(request);
        this.source = source;
        this.finder = finder;
        this.range = range;
        this.request = request;
        this.misfits = new Misfits(request);
        List<Type> types = new ArrayList<>();
        request.columns().forEach(column -> types.add(column.type()));
        if (request.rescue()) {
            types.add(VARCHAR);
        }
        this.page = new PageBuilder(types);
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        if (finished) {
            return null;
        }
        try {
            if (rows == null) {
                rows = open();
            }
            boolean more = fillPage(rows);
            memory.setBytes(page.getRetainedSizeInBytes() + (text == null ? 0 : text.retainedBytes()));
            if (!more) {
                close();
            }
        } catch (IOException | RuntimeException e) {
            throw source.failure(e, text);
        }
        if (page.isEmpty()) {
            return null;
        }
        Page built = absent.fill(page.build());
        page.reset();
        return SourcePage.create(built);
    }

    /** Returns false at the end of the range. */
    private boolean fillPage(RowReader reader) throws IOException {
        int width = request.columns().size();
        List<BlockBuilder> columns =
                IntStream.range(0, width).mapToObj(page::getBlockBuilder).toList();
        BlockBuilder rescued = request.rescue() ? page.getBlockBuilder(width) : null;
        IntConsumer lacking = channel -> absent.mark(channel, page.getPositionCount());
        for (int records = 0; records < MAX_RECORDS_PER_PAGE && !page.isFull(); records++) {
            RowReader.Step step = reader.next(columns, lacking);
            if (step == RowReader.Step.END) {
                return false;
            }
            if (step == RowReader.Step.ROW) {
                misfits.endRow(rescued);
                page.declarePosition();
            }
        }
        return true;
    }

    private RowReader open() throws IOException {
        long length = source.length();
        if (length == 0) {
            return (_, _) -> RowReader.Step.END;
        }
        text = source.text(0, length);
        Layout layout = finder.find(text);
        if (range.length() == length || (range.start() == 0 && !layout.canBeCut())) {
            return layout.rows(text, request, misfits);
        }
        // No character takes more than three bytes, and the header is no place to look for a cut.
        long firstCut = layout.canBeCut() ? 3 * text.consumedCharacters() : length;
        TextReader head = text;
        head.close();
        OptionalLong start = range.start() == 0 ? OptionalLong.of(0) : findCut(layout, range.start(), firstCut);
        if (start.isEmpty()) {
            return (_, _) -> RowReader.Step.END;
        }
        OptionalLong end = OptionalLong.empty();
        for (long offset = range.start() + range.stride(); offset < length && end.isEmpty(); offset += range.stride()) {
            end = findCut(layout, offset, firstCut);
        }
        text = source.text(start.getAsLong(), end.orElse(length));
        if (range.start() == 0) {
            text.skipLike(head);
        }
        return layout.rows(text, request, misfits);
    }

    /** The two ranges that meet at a cut each find it for themselves, from the same bytes. */
    private OptionalLong findCut(Layout layout, long offset, long firstCut) throws IOException {
        if (offset < firstCut) {
            return OptionalLong.empty();
        }
        try (InputStream bytes = source.bytes(offset, source.length())) {
            return layout.findCut(bytes, range.stride()).stream()
                    .map(distance -> offset + distance)
                    .findAny();
        }
    }

    @Override
    public long getCompletedBytes() {
        // What lies before the first cut counts for this range, so that the ranges add up to the file.
        if (finished) {
            return range.length();
        }
        return text == null ? 0 : Math.min(text.storedBytes(), range.length());
    }

    @Override
    public long getReadTimeNanos() {
        return text == null ? 0 : text.readNanos();
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public void close() throws IOException {
        finished = true;
        memory.setBytes(0);
        if (text != null) {
            text.close();
        }
    }
}
