package dev.sluice.plugin.read.scan;

import com.google.common.io.Closer;
import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Opens each file only when its turn comes, so that a limit or a late dynamic filter spares the rest. The more files have
 * been read to their end, the more of the next ones are fetched meanwhile.
 */
final class CombinedPageSource extends FileSequence {
    /** Only tiny files are combined, so these take a few megabytes. */
    private static final int MAX_FILES_AHEAD = 8;

    private final Queue<FetchedFile> fetched = new ArrayDeque<>();
    private final Queue<SluiceSplit> unfetched;
    private final Function<SluiceSplit, FetchedFile> fetcher;
    private final Function<FetchedFile, ConnectorPageSource> opener;
    private int opened;

    CombinedPageSource(
            FetchedFile first,
            List<SluiceSplit> others,
            Function<SluiceSplit, FetchedFile> fetcher,
            Function<FetchedFile, ConnectorPageSource> opener) {
        this.fetched.add(first);
        this.unfetched = new ArrayDeque<>(others);
        this.fetcher = fetcher;
        this.opener = opener;
    }

    @Override
    protected CompletableFuture<?> nextIsReady() {
        return fetched.isEmpty() ? NOT_BLOCKED : fetched.element().ready();
    }

    @Override
    protected Optional<ConnectorPageSource> openNext() {
        if (fetched.isEmpty()) {
            if (unfetched.isEmpty()) {
                return Optional.empty();
            }
            fetched.add(fetcher.apply(unfetched.remove()));
        }
        if (fetched.element().isFetchedAhead()) {
            fetchAhead(Math.min(MAX_FILES_AHEAD, 3 * opened++));
        }
        return Optional.of(opener.apply(fetched.remove()));
    }

    private void fetchAhead(int files) {
        try {
            while (fetched.size() <= files && !unfetched.isEmpty()) {
                fetched.add(fetcher.apply(unfetched.element()));
                unfetched.remove();
            }
        } catch (TrinoException _) {
            // That file fails again if its turn comes.
        }
    }

    @Override
    protected SourcePage onPage(SourcePage page) {
        return page;
    }

    @Override
    protected @Nullable SourcePage onEnd() {
        return null;
    }

    @Override
    public void close() throws IOException {
        try (Closer closer = Closer.create()) {
            closer.register(super::close);
            fetched.forEach(closer::register);
            fetched.clear();
        }
    }
}
