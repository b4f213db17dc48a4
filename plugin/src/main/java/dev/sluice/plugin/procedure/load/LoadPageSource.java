package dev.sluice.plugin.procedure.load;

import dev.sluice.optimizeprocedure.source.ForwardingPages;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** The rows of a split, and after them its report. */
final class LoadPageSource extends ForwardingPages {
    private final LoadSplit split;
    private final LoadRows.Sender sender;
    private final OptionalInt rescuedChannel;
    private final LongSupplier checksumPart;
    private long rows;
    private long rescuedRows;
    private boolean finished;

    LoadPageSource(
            ConnectorPageSource file,
            LoadSplit split,
            LoadRows.Sender sender,
            OptionalInt rescuedChannel,
            LongSupplier checksumPart) {
        super(file);
        this.split = split;
        this.sender = sender;
        this.rescuedChannel = rescuedChannel;
        this.checksumPart = checksumPart;
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        if (finished) {
            return null;
        }
        if (input.isFinished()) {
            finished = true;
            return SourcePage.create(sender.send(new PartReport(
                    split.fileIndex(),
                    checksumPart.getAsLong(),
                    split.part().text().isPresent() ? rows : 0,
                    rescuedRows)));
        }
        SourcePage read = input.getNextSourcePage();
        if (read == null || read.getPositionCount() == 0) {
            return null;
        }
        Page page = read.getPage();
        rows += page.getPositionCount();
        if (rescuedChannel.isPresent()) {
            Block rescued = page.getBlock(rescuedChannel.getAsInt());
            rescuedRows += IntStream.range(0, page.getPositionCount())
                    .filter(position -> !rescued.isNull(position))
                    .count();
        }
        return SourcePage.create(sender.send(page));
    }

    @Override
    public OptionalLong getCompletedPositions() {
        return OptionalLong.of(rows);
    }

    @Override
    public boolean isFinished() {
        return finished;
    }
}
