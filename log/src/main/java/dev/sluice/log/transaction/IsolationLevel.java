package dev.sluice.log.transaction;

import dev.sluice.log.features.TableConfiguration;

enum IsolationLevel {
    SERIALIZABLE("Serializable"),
    WRITE_SERIALIZABLE("WriteSerializable"),
    SNAPSHOT("SnapshotIsolation");

    private final String logName;

    IsolationLevel(String logName) {
        this.logName = logName;
    }

    static IsolationLevel of(StagedOperation change, TableConfiguration configuration) {
        if (change.onlyRearranges()) {
            return SNAPSHOT;
        }
        return configuration.isSerializable() ? SERIALIZABLE : WRITE_SERIALIZABLE;
    }

    String logName() {
        return logName;
    }
}
