package dev.sluice.plugin.read.scan;

import dev.sluice.datafile.read.DataFileBytes;
import dev.sluice.plugin.read.split.SluiceSplit;
import io.trino.spi.connector.ConnectorPageSource;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A split's file before it is opened.
 *
 * @param bytes empty if the late filter has already ruled the file out
 */
record FetchedFile(SluiceSplit split, LateFilter lateFilter, Optional<DataFileBytes> bytes) implements Closeable {
    /** A file with a deletion vector is opened at once, so that the vector is read while the footer is on its way. */
    CompletableFuture<?> ready() {
        return bytes.isEmpty() || split.deletionVector().isPresent()
                ? ConnectorPageSource.NOT_BLOCKED
                : bytes.get().ready();
    }

    boolean isFetchedAhead() {
        return bytes.filter(DataFileBytes::isFetchedAhead).isPresent();
    }

    @Override
    public void close() throws IOException {
        if (bytes.isPresent()) {
            bytes.get().close();
        }
    }
}
