package dev.sluice.log.table;

import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;

/** The work that a catalog-managed table's catalog must allow. Checkpoints and checksums need no permission. */
public enum Maintenance {
    DATA_REORGANIZATION("optimize it"),
    DATA_CLEANUP("vacuum it"),
    METADATA_CLEANUP("clean up its log");

    private final String action;

    Maintenance(String action) {
        this.action = action;
    }

    public void checkAllowed(DeltaTable table) {
        if (!table.log().allows(this)) {
            throw new TrinoException(
                    StandardErrorCode.PERMISSION_DENIED,
                    "The catalog that manages the table does not allow clients to %s (%s). Leave that to the catalog, or have it allowed there"
                            .formatted(action, this));
        }
    }
}
