package dev.sluice.plugin.write;

import com.google.inject.Inject;
import dev.sluice.datafile.sort.SortSettings;
import dev.sluice.datafile.write.FileKind;
import dev.sluice.datafile.write.SortingWriter;
import dev.sluice.datafile.write.TableWriter;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.catalog.Storage;
import dev.sluice.plugin.config.SessionProperties;
import dev.sluice.plugin.config.SortProperties;
import dev.sluice.plugin.write.merge.MergeSinks;
import io.trino.spi.PageIndexerFactory;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

public final class SluicePageSinkProvider implements ConnectorPageSinkProvider {
    private final Storage storage;
    private final TypeMapping types;
    private final SessionProperties sessionProperties;
    private final PageIndexerFactory pageIndexers;
    private final MergeSinks mergeSinks;
    private final SortProperties sorting;

    @Inject
    SluicePageSinkProvider(
            Storage storage,
            TypeMapping types,
            SessionProperties sessionProperties,
            PageIndexerFactory pageIndexers,
            MergeSinks mergeSinks,
            SortProperties sorting) {
        this.sorting = sorting;
        this.mergeSinks = mergeSinks;
        this.storage = storage;
        this.types = types;
        this.sessionProperties = sessionProperties;
        this.pageIndexers = pageIndexers;
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorOutputTableHandle table,
            Optional<ConnectorTableCredentials> tableCredentials,
            ConnectorPageSinkId id) {
        Destination destination = ((NewTable) table).destination();
        return open(
                session,
                destination,
                IntStream.range(0, destination.inputTypes().size()).boxed().toList());
    }

    @Override
    public ConnectorPageSink createPageSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorInsertTableHandle table,
            Optional<ConnectorTableCredentials> tableCredentials,
            ConnectorPageSinkId id) {
        return open(session, (Insert) table);
    }

    public ConnectorPageSink open(ConnectorSession session, Insert insert) {
        return open(session, insert.destination(), insert.givenColumns());
    }

    @Override
    public ConnectorMergeSink createMergeSink(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorMergeTableHandle merge,
            Optional<ConnectorTableCredentials> tableCredentials,
            ConnectorPageSinkId id) {
        return mergeSinks.open(session, merge, id);
    }

    private ConnectorPageSink open(ConnectorSession session, Destination destination, List<Integer> givenColumns) {
        TableStorage folder = storage.open(session, destination.table().location());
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
