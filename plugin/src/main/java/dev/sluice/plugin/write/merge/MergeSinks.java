package dev.sluice.plugin.write.merge;

import com.google.inject.Inject;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.config.SortProperties;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorSession;

public final class MergeSinks {
    private final TableCatalog catalog;
    private final TypeMapping types;
    private final SessionProperties sessionProperties;
    private final PageIndexerFactory pageIndexers;
    private final SortProperties sorting;

    @Inject
    MergeSinks(
            TableCatalog catalog,
            TypeMapping types,
            SessionProperties sessionProperties,
            PageIndexerFactory pageIndexers,
            SortProperties sorting) {
        this.sorting = sorting;
        this.catalog = catalog;
        this.types = types;
        this.sessionProperties = sessionProperties;
        this.pageIndexers = pageIndexers;
    }

    public ConnectorMergeSink open(ConnectorSession session, Merge merge) {
        TableStorage folder = catalog.open(session, merge.destination().table()).storage();
        MergeOutput output = new MergeOutput(
                merge,
                folder,
                sessionProperties.writerSettings(session),
                sorting.sortSettings(session),
                pageIndexers,
                types);
        FileChanger changer = new FileChanger(merge, folder, output, types, sessionProperties.readerOptions(session));
        return new MergeSink(
                merge.destination().table().name(),
                new MergeWriter(merge, new IncomingRows(merge, types), output, changer),
                output);
    }
}
