package dev.sluice.plugin.procedure.optimize;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.datafile.sort.FileLayout;
import dev.sluice.datafile.sort.OrderColumn;
import dev.sluice.datafile.sort.OrderColumns;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.optimizeprocedure.clustering.Arrangement;
import dev.sluice.optimizeprocedure.clustering.LiquidClustering;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.plugin.execute.Invocation;
import io.airlift.units.DataSize;
import io.trino.plugin.base.session.PropertyMetadataUtil;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import java.util.List;
import java.util.Optional;

/** The arguments of {@code optimize}, checked and turned into a goal. */
final class OptimizeArguments {
    private static final String THRESHOLD = "file_size_threshold";
    private static final String TARGET = "target_file_size";
    private static final String ZORDER_BY = "zorder_by";
    private static final String SORTED_BY = "sorted_by";
    private static final String FULL = "full";

    private OptimizeArguments() {}

    static List<PropertyMetadata<?>> all() {
        return List.of(
                PropertyMetadataUtil.dataSizeProperty(THRESHOLD, "Files up to this size are rewritten", null, false),
                PropertyMetadataUtil.dataSizeProperty(TARGET, "The size of the new files", null, false),
                columnList(ZORDER_BY, "Columns of which each new file covers a narrow range"),
                columnList(SORTED_BY, "The order of rows through all files of a partition"),
                PropertyMetadata.booleanProperty(FULL, "Rewrite every file, due or not", false, false));
    }

    static PropertyMetadata<?> columnList(String name, String description) {
        return new PropertyMetadata<>(
                name,
                description,
                new ArrayType(VARCHAR),
                List.class,
                null,
                false,
                names -> (List<?>) names,
                names -> names);
    }

    static Goal goal(Invocation invocation, TableHeader header, long defaultTargetBytes) {
        Optional<Long> target = invocation.argument(TARGET, DataSize.class).map(DataSize::toBytes);
        if (target.filter(bytes -> bytes < Goal.MIN_TARGET_BYTES).isPresent()) {
            throw invalid("%s must be at least %s".formatted(TARGET, DataSize.succinctBytes(Goal.MIN_TARGET_BYTES)));
        }
        Goal.Scope scope = invocation.argument(FULL, Boolean.class).orElse(false) ? Goal.Scope.FULL : Goal.Scope.DUE;
        Goal plain = Goal.of(header, scope, target.orElse(defaultTargetBytes));
        Goal arranged = arrangement(invocation, header).map(plain::rearranged).orElse(plain);
        return invocation
                .argument(THRESHOLD, DataSize.class)
                .map(size -> arranged.withSmallBytes(size.toBytes()))
                .orElse(arranged);
    }

    private static Optional<Arrangement> arrangement(Invocation invocation, TableHeader header) {
        TableSchema schema = header.schema();
        List<OrderColumn> zorderBy = new OrderColumns(schema, ZORDER_BY, INVALID_PROCEDURE_ARGUMENT)
                .dimensions(list(invocation, ZORDER_BY), Arrangement.MAX_DIMENSIONS);
        List<OrderColumn> sortedBy = new OrderColumns(schema, SORTED_BY, INVALID_PROCEDURE_ARGUMENT)
                .withDirections(list(invocation, SORTED_BY));
        if (zorderBy.isEmpty() && sortedBy.isEmpty()) {
            return Optional.empty();
        }
        if (!zorderBy.isEmpty() && !sortedBy.isEmpty()) {
            throw invalid("%s and %s cannot be given together".formatted(ZORDER_BY, SORTED_BY));
        }
        if (LiquidClustering.of(header).isPresent()) {
            throw invalid("%s cannot be given for a table with %s. Change that property instead"
                    .formatted(sortedBy.isEmpty() ? ZORDER_BY : SORTED_BY, ClusteredBy.NAME));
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

    private static List<?> list(Invocation invocation, String name) {
        return (List<?>) requireNonNullElse(invocation.arguments().get(name), List.of());
    }

    private static TrinoException invalid(String message) {
        return new TrinoException(INVALID_PROCEDURE_ARGUMENT, message);
    }
}
