package dev.sluice.plugin.procedure.optimize;

import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.plugin.catalog.CatalogThreads;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.config.SortProperties;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.connector.ConnectorSession;

/** A session's settings for rewriting files on this node. */
record Workbenches(
        TypeMapping types,
        SessionProperties sessionProperties,
        SortProperties optimizeProperties,
        PageIndexerFactory pageIndexers,
        CatalogThreads threads) {
    Workbenches {
        types = types.exact();
    }

    Workbench open(ConnectorSession session, TableStorage storage, int filesAhead) {
        return new Workbench(
                storage,
                types,
                sessionProperties.readerOptions(session),
                sessionProperties.writerSettings(session),
                optimizeProperties.sortSettings(session),
                pageIndexers,
                threads.executor(),
                filesAhead);
    }

    /** Where a statement names none. */
    long targetBytes(ConnectorSession session, TableHeader header) {
        return header.configuration()
                .targetFileSize()
                .orElseGet(() -> sessionProperties.writerSettings(session).targetFileBytes());
    }
}
