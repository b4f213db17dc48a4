package dev.sluice.log.transaction;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.RemoveFile;
import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.LogPaths;
import io.trino.spi.TrinoException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes one operation of two, of which the second was worked out from the table as the first left it. */
final class CombinedOperations {
    private CombinedOperations() {}

    static StagedOperation combine(Optional<TableHeader> table, StagedOperation first, StagedOperation second) {
        obstacle(first).or(() -> obstacle(second)).ifPresent(reason -> {
            throw refusal(first, second, reason);
        });
        // A commit has no order within it, so it may hold only the net effect on each thing that it names.
        Map<List<?>, Action> net = new LinkedHashMap<>();
        for (Action action : Iterables.concat(first.actions(), second.actions())) {
            List<?> key = key(action);
            if (net.put(key, action) instanceof AddFile added && action instanceof RemoveFile) {
                // Its rows were read under ids that only the commit settles.
                if (added.baseRowId().isEmpty() && table.orElseThrow().supports(TableFeature.ROW_TRACKING)) {
                    throw refusal(first, second, "rows that were added cannot be changed again under row tracking");
                }
                net.remove(key);
            }
        }
        return StagedOperation.of(describe(first.operation(), second.operation()), List.copyOf(net.values()))
                .reading(ImmutableList.copyOf(Iterables.concat(first.reads(), second.reads())));
    }

    private static Optional<String> obstacle(StagedOperation operation) {
        if (!operation.kind().changesRows() || operation.kind() == OperationKind.COPY_INTO) {
            return Optional.of("only inserts, updates, deletes, merges and truncations can share one");
        }
        if (operation.has(ChangeFile.class)) {
            return Optional.of("the change feed cannot tell their changes apart");
        }
        return operation.streamed().isEmpty()
                ? Optional.empty()
                : Optional.of("one of them removes more than %s files".formatted(SpooledCommit.MAX_ACTIONS_IN_MEMORY));
    }

    private static List<?> key(Action action) {
        return switch (action) {
            case AddFile add -> key(add.path(), add.deletionVector());
            case RemoveFile remove -> key(remove.path(), remove.deletionVector());
            case DomainMetadata domain -> List.of(DomainMetadata.class, domain.domain());
            case SetTransaction batch -> List.of(SetTransaction.class, batch.appId());
            default -> List.of(action.getClass());
        };
    }

    private static List<?> key(String path, Optional<DeletionVectorDescriptor> vector) {
        return List.of(LogPaths.key(path), vector.map(DeletionVectorDescriptor::uniqueId));
    }

    private static Operation describe(Operation first, Operation second) {
        Map<String, Long> metrics = new LinkedHashMap<>(first.metrics());
        second.metrics().forEach((name, value) -> metrics.merge(name, value, Long::sum));
        return first.kind() == OperationKind.WRITE && second.kind() == OperationKind.WRITE
                ? new Operation(OperationKind.WRITE, first.parameters(), metrics)
                : new Operation(OperationKind.TRANSACTION, Map.of(), metrics);
    }

    private static TrinoException refusal(StagedOperation first, StagedOperation second, String reason) {
        return new TrinoException(
                NOT_SUPPORTED,
                "%s cannot follow %s in one commit: %s"
                        .formatted(second.kind().historyName(), first.kind().historyName(), reason));
    }
}
