package dev.sluice.plugin.read.scan;

import dev.sluice.plugin.read.split.CombinedSplit;
import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import jakarta.annotation.Nullable;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Function;

/** Opens each file only when its turn comes, so that a limit or a late dynamic filter spares the rest. */
final class CombinedPageSource extends FileSequence {
    private final Iterator<SluiceSplit> files;
    private final Function<SluiceSplit, ConnectorPageSource> opener;

    CombinedPageSource(CombinedSplit split, Function<SluiceSplit, ConnectorPageSource> opener) {
        this.files = split.files().iterator();
        this.opener = opener;
    }

    @Override
    protected Optional<ConnectorPageSource> openNext() {
        return files.hasNext() ? Optional.of(opener.apply(files.next())) : Optional.empty();
    }

    @Override
    protected SourcePage onPage(SourcePage page) {
        return page;
    }

    @Override
    protected @Nullable SourcePage onEnd() {
        return null;
    }
}
