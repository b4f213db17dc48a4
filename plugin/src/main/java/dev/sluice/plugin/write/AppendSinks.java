package dev.sluice.plugin.write;

import dev.sluice.datafile.write.FileKind;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorSession;
import java.util.List;
import java.util.stream.IntStream;

/** Opens the sinks that write new rows. */
public record AppendSinks(FileWriters writers) {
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

    /** Only for a statement whose last step writes the files that {@link Fragments#carried} finds. */
    public ConnectorPageSink openCarrying(ConnectorSession session, Insert insert) {
        AppendSink sink = open(session, insert.destination(), insert.givenColumns());
        sink.writer().files().holdBackSoleFile();
        return sink;
    }

    private AppendSink open(ConnectorSession session, Destination destination, List<Integer> givenColumns) {
        return new AppendSink(
                destination.table().name(),
                new NewRows(destination, givenColumns, writers.types()),
                writers.sorted(session, writers.storage(session, destination), destination, FileKind.DATA));
    }
}
