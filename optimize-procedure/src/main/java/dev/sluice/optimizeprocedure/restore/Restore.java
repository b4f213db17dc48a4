package dev.sluice.optimizeprocedure.restore;

import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableMap;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.snapshot.FileTotals;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.FileActions;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableRules;
import dev.sluice.optimizeprocedure.handshake.Claim;
import dev.sluice.optimizeprocedure.handshake.CloneIdentity;
import dev.sluice.optimizeprocedure.job.Job;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Makes an earlier version current again, in one new commit. */
public final class Restore {
    private final Snapshot current;
    private final Snapshot wanted;
    private final HighWaterMarks marks;
    private final Job job;

    public Restore(Snapshot current, Snapshot wanted, Job job) {
        TableRules.check(current.header(), OperationKind.RESTORE);
        this.current = current;
        this.wanted = wanted;
        this.marks = HighWaterMarks.forRestore(current, wanted, job);
        this.job = job;
    }

    /** The actions that take the schema, the properties and the clustering columns back. */
    public List<Action> definition() {
        TableHeader header = Redefinition.headerFor(wanted, current.table(), Optional.of(current.header()));
        Metadata old = header.metadata();
        Map<String, String> properties = Redefinition.properties(Optional.of(current.header()), header);
        for (String key : List.of(TableConfiguration.ROW_ID_COLUMN, TableConfiguration.ROW_COMMIT_VERSION_COLUMN)) {
            // Files that were written meanwhile may be restored later, and keep their row ids under these names.
            Redefinition.set(
                    properties,
                    key,
                    wanted.header()
                            .configuration()
                            .get(key)
                            .or(() -> current.header().configuration().get(key)));
        }
        return Redefinition.actions(
                current.header(),
                header,
                new Metadata(
                        current.header().metadata().id(),
                        old.name(),
                        old.description(),
                        old.formatProvider(),
                        old.formatOptions(),
                        old.schemaString(),
                        old.partitionColumns(),
                        properties,
                        current.header().metadata().createdTime(),
                        old.unknownFields()),
                marks);
    }

    /**
     * Returns the metrics.
     *
     * @param timestamp the time that the version was asked for by, for the history
     * @param commit is not called if the table is as it was then
     */
    public Map<String, Long> run(
            SchemaTableName name,
            Optional<String> timestamp,
            Claim.Unwritable unwritable,
            Consumer<StagedOperation> commit) {
        FileDifference difference =
                new FileDifference(current, wanted, UnaryOperator.identity(), marks.rowIdsWereDropped(), job);
        FileActions files = difference.actions();
        TableRules.checkRemovals(
                current.header(), OperationKind.RESTORE, files.removed().count());
        FileTotals totals = wanted.loadTotals();
        Map<String, Long> metrics = ImmutableMap.of(
                "table_size_after_restore", totals.bytes(),
                "num_of_files_after_restore", totals.files(),
                "num_removed_files", files.removed().count(),
                "num_restored_files", files.added().count(),
                "removed_files_size", files.removed().bytes(),
                "restored_files_size", files.added().bytes());
        List<Action> definition = definition();
        if (!definition.isEmpty() || !files.isEmpty()) {
            Operation byVersion = withMetrics(new Operation(OperationKind.RESTORE), metrics)
                    .withParameter("version", Long.toString(wanted.version()));
            Operation operation = timestamp
                    .map(time -> byVersion.withParameter("timestamp", time))
                    .orElse(byVersion);
            // A shallow clone may come to need a source again that it had left behind.
            Claim.ofVersion(wanted, Optional.of(CloneIdentity.of(name, current)), unwritable, job, () -> {
                commit.accept(StagedOperation.of(operation, definition).with(files));
                return metrics;
            });
        }
        return metrics;
    }

    /** The history has the same numbers as the statement's result, under names in camel case. */
    public static Operation withMetrics(Operation operation, Map<String, Long> metrics) {
        Operation described = operation;
        for (Map.Entry<String, Long> metric : metrics.entrySet()) {
            described = described.withMetric(
                    CaseFormat.LOWER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, metric.getKey()), metric.getValue());
        }
        return described;
    }
}
