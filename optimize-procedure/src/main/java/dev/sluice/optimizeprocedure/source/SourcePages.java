package dev.sluice.optimizeprocedure.source;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.function.Function;

/** The wanted columns, each made from the pages of a file. */
final class SourcePages extends ForwardingPages {
    private final List<Function<Page, Block>> channels;

    SourcePages(ConnectorPageSource file, List<Function<Page, Block>> channels) {
        super(file);
        this.channels = channels;
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        SourcePage next = input.getNextSourcePage();
        if (next == null) {
            return null;
        }
        Page page = next.getPage();
        return SourcePage.create(new Page(
                page.getPositionCount(),
                channels.stream().map(channel -> channel.apply(page)).toArray(Block[]::new)));
    }

    @Override
    public boolean isFinished() {
        return input.isFinished();
    }
}
