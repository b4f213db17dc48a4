package dev.sluice.log.managed;

import dev.sluice.log.table.DefinitionChange;
import dev.sluice.log.table.TableRequirements;
import java.util.Optional;

/** The catalog that decides the commits of one table, as one user reaches it. */
public interface CommitCatalog {
    /** Empty only for a table whose place is reserved, and that is not created yet. One that is gone is an error. */
    Optional<CatalogState> load();

    /**
     * Asks once, since the log retries. A {@code TrinoException} means that this request has changed nothing. Version 0
     * is never proposed: the catalog learns of it when the table is created.
     */
    Verdict propose(StagedCommit commit, DefinitionChange change);

    /** Lets the catalog forget the commits up to a version, which all have their usual names now. */
    void reportPublished(long version);

    /** Makes no request. */
    TableRequirements requirements();
}
