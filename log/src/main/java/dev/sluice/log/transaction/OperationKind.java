package dev.sluice.log.transaction;

/** What an operation does. Behaviour hangs on the kind; the name is for the history alone. */
public enum OperationKind {
    WRITE("WRITE"),
    COPY_INTO("COPY INTO"),
    UPDATE("UPDATE"),
    DELETE("DELETE"),
    MERGE("MERGE"),
    TRUNCATE("TRUNCATE"),
    /** Several operations on rows in one commit. */
    TRANSACTION("TRANSACTION"),
    REFRESH_VIEW("REFRESH MATERIALIZED VIEW"),
    OPTIMIZE("OPTIMIZE"),
    CREATE_TABLE("CREATE TABLE"),
    CREATE_TABLE_AS_SELECT("CREATE TABLE AS SELECT"),
    REPLACE_TABLE("CREATE OR REPLACE TABLE"),
    REPLACE_TABLE_AS_SELECT("CREATE OR REPLACE TABLE AS SELECT"),
    CONVERT("CONVERT"),
    RESTORE("RESTORE"),
    CLONE("CLONE"),
    /** A clone onto an earlier clone of the same source. */
    REPLICA_REFRESH("CLONE"),
    ADD_COLUMNS("ADD COLUMNS"),
    DROP_COLUMNS("DROP COLUMNS"),
    RENAME_COLUMN("RENAME COLUMN"),
    CHANGE_COLUMN("CHANGE COLUMN"),
    SET_PROPERTIES("SET TBLPROPERTIES"),
    UNSET_PROPERTIES("UNSET TBLPROPERTIES"),
    ADD_CONSTRAINT("ADD CONSTRAINT"),
    DROP_CONSTRAINT("DROP CONSTRAINT"),
    DROP_FEATURE("DROP FEATURE"),
    /** Removes that name the files of deletion vectors, for vacuums that do not know those. */
    VECTOR_TOMBSTONES("Deletion Vector Tombstones"),
    /** The ends of all metadata domains, before their feature is dropped. */
    DOMAIN_CLEANUP("DOMAIN METADATA CLEANUP"),
    /** A version that exists only to have a checkpoint. */
    EMPTY_COMMIT("Empty Commit"),
    VACUUM_START("VACUUM START"),
    VACUUM_END("VACUUM END");

    private final String historyName;

    OperationKind(String historyName) {
        this.historyName = historyName;
    }

    public String historyName() {
        return historyName;
    }

    /** It adds, changes or deletes rows of the table as it is defined. */
    public boolean changesRows() {
        return isBatchable() || this == COPY_INTO || this == TRUNCATE || this == REFRESH_VIEW;
    }

    /** It gives the table the definition and files of some version, and so must directly follow the one that it read. */
    public boolean copiesVersion() {
        return this == RESTORE || this == CLONE || this == REPLICA_REFRESH;
    }

    /** It can be an application's batch, which is committed only once. */
    boolean isBatchable() {
        return this == WRITE || this == UPDATE || this == DELETE || this == MERGE || this == TRANSACTION;
    }

    boolean replacesTable() {
        return this == REPLACE_TABLE || this == REPLACE_TABLE_AS_SELECT;
    }

    /** It is a line in the history, and is committed though it has no actions. */
    boolean isHistoryOnly() {
        return this == VACUUM_START || this == VACUUM_END || this == EMPTY_COMMIT;
    }

    /** It adds only files that were not live, and removes only files that were. Others may name a live file again. */
    boolean isCountable() {
        return changesRows() || replacesTable() || this == OPTIMIZE;
    }
}
