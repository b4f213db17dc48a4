package dev.sluice.plugin.procedure.optimize;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.datafile.sort.FileLayout;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.datafile.sort.OrderColumns;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.optimizeprocedure.clustering.Arrangement;
import dev.sluice.optimizeprocedure.clustering.LiquidClustering;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.Signature;
import io.airlift.units.DataSize;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Optional;

/** The arguments of {@code optimize}, checked and turned into a goal. */
final class OptimizeArguments {
    private static final Parameter<DataSize> THRESHOLD =
            Parameter.size("file_size_threshold", "Files up to this size are rewritten");
    private static final Parameter<DataSize> TARGET = Parameter.size("target_file_size", "The size of the new files");
    private static final Parameter<List<String>> ZORDER_BY =
            Parameter.texts("zorder_by", "Columns of which each new file covers a narrow range");
    private static final Parameter<List<String>> SORTED_BY =
            Parameter.texts("sorted_by", "The order of rows through all files of a partition");
    private static final Parameter<Boolean> FULL = Parameter.flag("full", "Rewrite every file, due or not");

    static final Signature SIGNATURE = Signature.of("optimize", THRESHOLD, TARGET, ZORDER_BY, SORTED_BY, FULL);

    private OptimizeArguments() {}

    static Goal goal(Invocation invocation, TableHeader header, long defaultTargetBytes) {
        Optional<Long> target = invocation.get(TARGET).map(DataSize::toBytes);
        if (target.filter(bytes -> bytes < Goal.MIN_TARGET_BYTES).isPresent()) {
            throw invalid(
                    "%s must be at least %s".formatted(TARGET.name(), DataSize.succinctBytes(Goal.MIN_TARGET_BYTES)));
        }
        Goal.Scope scope = invocation.isSet(FULL) ? Goal.Scope.FULL : Goal.Scope.DUE;
        Goal plain = Goal.of(header, scope, target.orElse(defaultTargetBytes));
        Goal arranged = arrangement(invocation, header).map(plain::rearranged).orElse(plain);
        return invocation
                .get(THRESHOLD)
                .map(size -> arranged.withSmallBytes(size.toBytes()))
                .orElse(arranged);
    }

    private static Optional<Arrangement> arrangement(Invocation invocation, TableHeader header) {
        TableSchema schema = header.schema();
        List<OrderColumn> zorderBy = new OrderColumns(schema, ZORDER_BY.name(), INVALID_PROCEDURE_ARGUMENT)
                .dimensions(invocation.get(ZORDER_BY).orElse(List.of()), Arrangement.MAX_DIMENSIONS);
        List<OrderColumn> sortedBy = new OrderColumns(schema, SORTED_BY.name(), INVALID_PROCEDURE_ARGUMENT)
                .withDirections(invocation.get(SORTED_BY).orElse(List.of()));
        if (zorderBy.isEmpty() && sortedBy.isEmpty()) {
            return Optional.empty();
        }
        if (!zorderBy.isEmpty() && !sortedBy.isEmpty()) {
            throw invalid("%s and %s cannot be given together".formatted(ZORDER_BY.name(), SORTED_BY.name()));
        }
        if (LiquidClustering.of(header).isPresent()) {
            throw invalid("%s cannot be given for a table with %s. Change that property instead"
                    .formatted((sortedBy.isEmpty() ? ZORDER_BY : SORTED_BY).name(), ClusteredBy.NAME));
        }
        return Optional.of(
                zorderBy.isEmpty()
                        ? Arrangement.sorted(schema, sortedBy)
                        : Arrangement.clustered(
                                schema,
                                zorderBy,
                                FileLayout.of(schema, header.metadata().configuration())
                                        .sortedBy()));
    }

    private static TrinoException invalid(String message) {
        return new TrinoException(INVALID_PROCEDURE_ARGUMENT, message);
    }
}
