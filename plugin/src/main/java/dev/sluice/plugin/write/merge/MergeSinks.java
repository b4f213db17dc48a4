package dev.sluice.plugin.write.merge;

import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.write.FileWriters;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorSession;

/** Opens the sinks that change rows. */
public record MergeSinks(FileWriters writers) {
    public ConnectorMergeSink open(ConnectorSession session, Merge merge) {
        TypeMapping types = writers.types();
        TableStorage folder = writers.storage(session, merge.destination());
        MergeOutput output = new MergeOutput(session, merge, folder, writers);
        FileChanger changer = new FileChanger(
                merge, folder, output, types, writers.properties().readerOptions(session));
        return new MergeSink(
                merge.destination().table().name(),
                new MergeWriter(merge, new IncomingRows(merge, types), output, changer),
                output);
    }
}
