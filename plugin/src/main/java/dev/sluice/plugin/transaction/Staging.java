package dev.sluice.plugin.transaction;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_ALREADY_ABORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.Read;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.optimizeprocedure.staged.RowOrigins;
import dev.sluice.plugin.commit.CommitSessionProperties;
import dev.sluice.plugin.commit.TableTransactions;
import dev.sluice.plugin.handle.SluiceTable;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.statistics.ComputedStatistics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the statements since {@code START TRANSACTION} have read, and what they have staged. A client may run several of
 * them at once, so each sees what was staged when it first looked.
 */
public final class Staging {
    private final TableTransactions writes;
    private final Set<SluiceTable> scans = new HashSet<>();
    private final List<StagedStatement> statements = new ArrayList<>();
    /** By the query ids of the statements that are running. */
    private final Map<String, View> views = new HashMap<>();
    /** The query ids of those that have begun to write, and have not staged yet. */
    private final Set<String> writing = new HashSet<>();

    private Optional<WrittenTable> table = Optional.empty();
    private boolean closed;

    /** The written table, if anything was staged on it, after so many statements. */
    private record View(Optional<Snapshot> staged, int statements) {}

    /** All that the commit needs. */
    public record Closed(WrittenTable table, List<Read> reads, List<StagedStatement> statements) {}

    Staging(TableTransactions writes) {
        this.writes = writes;
    }

    /** A table's latest version as a statement sees it. */
    Snapshot withStaged(ConnectorSession session, Snapshot latest) {
        return view(session)
                .staged()
                .filter(staged ->
                        staged.storage().root().equals(latest.storage().root()))
                .map(staged -> staged.readBy(latest.table()))
                .orElse(latest);
    }

    private synchronized View view(ConnectorSession session) {
        return views.computeIfAbsent(
                session.getQueryId(),
                _ -> new View(
                        table.map(written -> written.write().snapshot()).filter(Snapshot::isStaged),
                        statements.size()));
    }

    synchronized void addRead(SluiceTable scan) {
        scans.add(scan);
    }

    synchronized Optional<WrittenTable> table() {
        return table;
    }

    synchronized TableTransaction write(ConnectorSession session, SchemaTableName name, Snapshot read) {
        if (closed && !writing.contains(session.getQueryId())) {
            throw new TrinoException(TRANSACTION_ALREADY_ABORTED, "The transaction has already ended");
        }
        if (table.isEmpty()) {
            Snapshot base = read.committed();
            table = Optional.of(new WrittenTable(
                    session, name, base, writes.begin(session, name, base), new RowOrigins(base.header())));
        }
        WrittenTable written = table.orElseThrow();
        if (!written.isTableOf(read)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "A transaction can write only one table, and this one writes %s. Write %s in another transaction"
                            .formatted(written.name(), name));
        }
        CommitSessionProperties.checkSameBatch(written.session(), session);
        writing.add(session.getQueryId());
        return written.write();
    }

    synchronized void stage(
            ConnectorSession session, StagedOperation operation, Optional<ComputedStatistics> measured) {
        WrittenTable written = table.orElseThrow();
        boolean independent =
                operation.isBlindAppend() && operation.actions().stream().allMatch(AddFile.class::isInstance);
        if (!independent && view(session).statements() != statements.size()) {
            throw new TrinoException(
                    TRANSACTION_CONFLICT,
                    "Another statement of this transaction wrote %s while this one ran. Run them one after another"
                            .formatted(written.name()));
        }
        written.write().stage(operation);
        written.origins().add(operation);
        statements.add(new StagedStatement(operation.kind(), operation.namesFiles(), measured));
        writing.remove(session.getQueryId());
    }

    synchronized void endStatement(ConnectorSession session) {
        views.remove(session.getQueryId());
        writing.remove(session.getQueryId());
        // EXPLAIN begins a write and never runs it.
        if (statements.isEmpty() && writing.isEmpty()) {
            table.ifPresent(unused -> unused.write().abort());
            table = Optional.empty();
        }
    }

    /** Takes no more statements. Empty if none wrote. */
    synchronized Optional<Closed> close() {
        closed = true;
        if (!writing.isEmpty()) {
            throw new TrinoException(
                    TRANSACTION_CONFLICT,
                    "COMMIT came while the query %s was still writing"
                            .formatted(writing.iterator().next()));
        }
        return table.map(written -> new Closed(
                written, SluiceTransaction.scansOf(written.base(), List.copyOf(scans)), List.copyOf(statements)));
    }
}
