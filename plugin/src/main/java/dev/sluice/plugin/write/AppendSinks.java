package dev.sluice.plugin.write;

import com.google.inject.Inject;
import dev.sluice.datafile.sort.SortSettings;
import dev.sluice.datafile.write.FileKind;
import dev.sluice.datafile.write.SortingWriter;
import dev.sluice.datafile.write.TableWriter;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.catalog.TableCatalog;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.config.SortProperties;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorSession;
import java.util.List;
import java.util.stream.IntStream;

/** Opens the sinks that write new rows. */
public final class AppendSinks {
    private final TableCatalog catalog;
    private final TypeMapping types;
    private final SessionProperties sessionProperties;
    private final PageIndexerFactory pageIndexers;

    private final SortProperties sorting;

    @Inject
    AppendSinks(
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

    public ConnectorPageSink open(ConnectorSession session, NewTable table) {
        Destination destination = table.destination();
        return open(
                session,
                destination,
                IntStream.range(0, destination.inputTypes().size()).boxed().toList());
    }

    public ConnectorPageSink open(ConnectorSession session, Insert insert) {
        return open(session, insert.destination(), insert.givenColumns());
    }

    private ConnectorPageSink open(ConnectorSession session, Destination destination, List<Integer> givenColumns) {
        TableStorage folder = catalog.open(session, destination.table()).storage();
        SortSettings sortSettings = sorting.sortSettings(session);
        TableWriter files = new TableWriter(
                folder,
                destination.target(),
                FileKind.DATA,
                destination.inputTypes(),
                sessionProperties.writerSettings(session),
                sortSettings,
                pageIndexers,
                types);
        return new AppendSink(
                destination.table().name(),
                new NewRows(destination, givenColumns, types),
                new SortingWriter(files, destination.target(), destination.inputTypes(), sortSettings));
    }
}
