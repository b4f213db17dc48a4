package dev.sluice.log.snapshot;

import dev.sluice.log.error.SluiceErrorCode;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;

/** A catalog-managed table was opened as a mere folder. It is not broken, and its files are not the reader's to change. */
public final class ManagedElsewhereException extends TrinoException {
    ManagedElsewhereException(Location log) {
        super(
                SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE,
                ("The table is managed by a catalog (feature catalogManaged), so %s alone does not show its latest version. "
                                + "Use it by its name in that catalog")
                        .formatted(log));
    }
}
