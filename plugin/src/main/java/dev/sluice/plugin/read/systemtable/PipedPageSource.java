package dev.sluice.plugin.read.systemtable;

import dev.sluice.log.concurrent.Pipe;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;
import java.util.Optional;

final class PipedPageSource implements ConnectorPageSource {
    private final Pipe<Page> pages;
    private long completedBytes;
    private boolean finished;

    PipedPageSource(Pipe<Page> pages) {
        this.pages = pages;
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        Optional<Page> page = pages.take();
        finished = page.isEmpty();
        completedBytes += page.map(Page::getSizeInBytes).orElse(0L);
        return page.map(SourcePage::create).orElse(null);
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public long getCompletedBytes() {
        return completedBytes;
    }

    @Override
    public long getReadTimeNanos() {
        return 0;
    }

    @Override
    public void close() {
        pages.close();
    }
}
