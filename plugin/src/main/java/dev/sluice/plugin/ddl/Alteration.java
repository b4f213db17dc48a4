package dev.sluice.plugin.ddl;

import com.google.common.collect.Maps;
import dev.sluice.datafile.rules.RowRules;
import dev.sluice.log.action.Action;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.AllFiles;
import dev.sluice.log.transaction.FileActions;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableRules;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.write.rules.ColumnRules;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** One {@code ALTER TABLE} or {@code COMMENT}: the version that it read, and the definition that it will commit. */
public final class Alteration {
    private final ConnectorSession session;
    private final SchemaTableName name;
    private final Snapshot read;
    private final SluiceTransaction transaction;
    private final TableSettings settings;
    private final Draft draft;
    private boolean readsAllFiles;

    public Alteration(
            ConnectorSession session,
            SchemaTableName name,
            Snapshot read,
            SluiceTransaction transaction,
            TableSettings settings) {
        TableErrors.run(name, () -> TableRules.check(read.header(), OperationKind.SET_PROPERTIES));
        this.session = session;
        this.name = name;
        this.read = read;
        this.transaction = transaction;
        this.settings = settings;
        this.draft = Draft.of(read.header());
    }

    SchemaTableName name() {
        return name;
    }

    TableHeader before() {
        return read.header();
    }

    /** The properties but for those that the table's catalog requires. */
    Map<String, String> optionalProperties() {
        Set<String> required = TableHeader.requirements(read.table(), Optional.of(before()))
                .map(needs -> needs.properties().keySet())
                .orElse(Set.of());
        return Maps.filterKeys(before().metadata().configuration(), key -> !required.contains(key));
    }

    TableSettings settings() {
        return settings;
    }

    Draft draft() {
        return draft;
    }

    /** Once this is asked, rows that arrive before the commit are a conflict. */
    boolean hasRows() {
        readsAllFiles = true;
        FileTotals totals = TableErrors.naming(name, read::loadTotals);
        return totals.rows().orElse(totals.files()) > 0;
    }

    /** The first version that this can commit. Once this is asked, files that arrive before the commit are a conflict. */
    long nextVersion() {
        readsAllFiles = true;
        return read.version() + 1;
    }

    /** Runs a check of the rows. Those that arrive before the commit are then a conflict. */
    void checkRows(BiConsumer<ConnectorSession, Snapshot> check) {
        readsAllFiles = true;
        TableErrors.run(name, () -> check.accept(session, read));
    }

    /** The definition as it now stands. */
    Redefinition result() {
        TableHeader before = read.header();
        draft.setSchema(RowRules.withoutDormantRules(before, draft.schema()));
        ColumnRules.keepMeanings(before, draft);
        return new Redefinition(
                Optional.of(draft.protocol(Optional.of(before.protocol())))
                        .filter(protocol -> !protocol.equals(before.protocol())),
                draft.metadata(),
                draft.domainChanges(),
                readsAllFiles);
    }

    /** Commits nothing if nothing changed, since new metadata fails every write that is under way. */
    void commit(Operation operation) {
        TableHeader before = read.header();
        Redefinition result = result();
        List<Action> actions = result.actions();
        if (actions.equals(List.of(before.metadata()))) {
            return;
        }
        boolean trackedRows = before.supports(TableFeature.ROW_TRACKING)
                && before.configuration().isEnabled(TableConfiguration.ROW_TRACKING);
        FileActions files = FileActions.NONE;
        if (!trackedRows && draft.configuration().isEnabled(TableConfiguration.ROW_TRACKING)) {
            // The commit gives row ids to each file that it adds without them.
            readsAllFiles = true;
            files = TableErrors.naming(name, () -> AllFiles.withoutRowIds(read));
        }
        var _ = transaction.write(session, name, read);
        transaction.apply(StagedOperation.of(operation, actions)
                .reading(readsAllFiles ? AllFiles.scan(read) : List.of())
                .with(files));
    }
}
