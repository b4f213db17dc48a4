package dev.sluice.plugin.write.merge;

import com.google.inject.Inject;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.catalog.Storage;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.config.SortProperties;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorSession;

public final class MergeSinks {
    private final Storage storage;
    private final TypeMapping types;
    private final SessionProperties sessionProperties;
    private final PageIndexerFactory pageIndexers;
    private final SortProperties sorting;

    @Inject
    MergeSinks(
            Storage storage,
            TypeMapping types,
            SessionProperties sessionProperties,
            PageIndexerFactory pageIndexers,
            SortProperties sorting) {
        this.sorting = sorting;
        this.storage = storage;
        this.types = types;
        this.sessionProperties = sessionProperties;
        this.pageIndexers = pageIndexers;
    }

    public ConnectorMergeSink open(ConnectorSession session, ConnectorMergeTableHandle handle, ConnectorPageSinkId id) {
        Merge merge = (Merge) handle;
        TableStorage folder = storage.open(session, merge.table().entry().location());
        MergeOutput output = new MergeOutput(
                merge,
                folder,
                sessionProperties.writerSettings(session),
                sorting.sortSettings(session),
                pageIndexers,
                types);
        FileChanger changer = new FileChanger(merge, folder, output, types, sessionProperties.readerOptions(session));
        return new MergeSink(
                merge.table().name(), new MergeWriter(merge, new IncomingRows(merge, types), output, changer), output);
    }
}
