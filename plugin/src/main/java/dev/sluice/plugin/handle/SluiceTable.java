package dev.sluice.plugin.handle;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.PartitionPredicate;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.metastore.TableEntry;
import io.trino.spi.connector.ConnectorTableExecuteHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A version of a table, with what has been pushed into its scan.
 *
 * @param enforced holds for every row that the scan returns; it is only ever settled for whole files
 * @param hints only skips files and pages: Trino filters the rows again
 * @param filteredColumns the partition columns that the query's filter names in any way
 * @param projected empty until Trino says which columns it needs
 * @param conditions for the history, the parts of a target's filter that are no ranges
 * @param rowId present in the scan of the rows that a statement changes
 * @param execution present in the scan that feeds a table procedure
 */
public record SluiceTable(
        TableEntry entry,
        String tableId,
        long version,
        ColumnMappingMode mappingMode,
        TupleDomain<SluiceColumn> enforced,
        TupleDomain<SluiceColumn> hints,
        Set<SluiceColumn> filteredColumns,
        Optional<Set<SluiceColumn>> projected,
        Set<String> conditions,
        Optional<RowId> rowId,
        Optional<ConnectorTableExecuteHandle> execution,
        Reduction reduction)
        implements ConnectorTableHandle {

    public static SluiceTable of(TableEntry entry, Snapshot snapshot) {
        return new SluiceTable(
                entry,
                snapshot.header().metadata().id(),
                snapshot.version(),
                snapshot.schema().mappingMode(),
                TupleDomain.all(),
                TupleDomain.all(),
                Set.of(),
                Optional.empty(),
                Set.of(),
                Optional.empty(),
                Optional.empty(),
                Reduction.NONE);
    }

    public SchemaTableName name() {
        return entry.name();
    }

    public SluiceTable withFilter(
            TupleDomain<SluiceColumn> newEnforced,
            TupleDomain<SluiceColumn> newHints,
            Set<SluiceColumn> newFilteredColumns) {
        return new SluiceTable(
                entry,
                tableId,
                version,
                mappingMode,
                newEnforced,
                newHints,
                newFilteredColumns,
                projected,
                conditions,
                rowId,
                execution,
                reduction);
    }

    public SluiceTable withProjection(Set<SluiceColumn> columns) {
        return new SluiceTable(
                entry,
                tableId,
                version,
                mappingMode,
                enforced,
                hints,
                filteredColumns,
                Optional.of(columns),
                conditions,
                rowId,
                execution,
                reduction);
    }

    public SluiceTable withConditions(List<String> more) {
        return new SluiceTable(
                entry,
                tableId,
                version,
                mappingMode,
                enforced,
                hints,
                filteredColumns,
                projected,
                ImmutableSet.copyOf(Iterables.concat(conditions, more)),
                rowId,
                execution,
                reduction);
    }

    public SluiceTable withRowId(Optional<RowId> newRowId) {
        return new SluiceTable(
                entry,
                tableId,
                version,
                mappingMode,
                enforced,
                hints,
                filteredColumns,
                projected,
                conditions,
                newRowId,
                execution,
                reduction);
    }

    public SluiceTable feeding(ConnectorTableExecuteHandle procedure) {
        return new SluiceTable(
                entry,
                tableId,
                version,
                mappingMode,
                enforced,
                hints,
                filteredColumns,
                projected,
                conditions,
                rowId,
                Optional.of(procedure),
                reduction);
    }

    public SluiceTable withReduction(Reduction newReduction) {
        return new SluiceTable(
                entry,
                tableId,
                version,
                mappingMode,
                enforced,
                hints,
                filteredColumns,
                projected,
                conditions,
                rowId,
                execution,
                newReduction);
    }

    public FilePruner enforcedPruner(TableStorage storage) {
        return new FilePruner(storage, enforced.transformKeys(SluiceColumn::fileColumn), Optional.empty());
    }

    public TupleDomain<SluiceColumn> predicate() {
        return enforced.intersect(hints);
    }

    public FilePruner pruner(TableStorage storage, Optional<PartitionPredicate> partitionPredicate) {
        return new FilePruner(storage, predicate().transformKeys(SluiceColumn::fileColumn), partitionPredicate);
    }

    @Override
    public String toString() {
        return "%s@%s%s%s%s"
                .formatted(
                        name(),
                        version,
                        describe("constraint", enforced),
                        describe(
                                "pruned",
                                hints.filter((column, domain) ->
                                        !domain.contains(enforced.getDomain(column, column.type())))),
                        reduction);
    }

    private static String describe(String use, TupleDomain<SluiceColumn> domains) {
        String columns = domains.getDomains().orElse(Map.of()).keySet().stream()
                .map(SluiceColumn::name)
                .collect(joining(", "));
        return columns.isEmpty() ? "" : " %s on [%s]".formatted(use, columns);
    }
}
