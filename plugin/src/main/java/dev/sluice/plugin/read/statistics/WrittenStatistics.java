package dev.sluice.plugin.read.statistics;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Locale.ENGLISH;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.inject.Inject;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.checksum.SmallLogs;
import dev.sluice.log.expression.FieldRules;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.plugin.transaction.StagedStatement;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.statistics.TableStatisticsMetadata;
import io.trino.spi.type.Type;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;

/** Keeps the statistics up to date as rows are added. It starts them only for a table that had no rows. */
final class WrittenStatistics {
    private final StatisticsFiles files;
    /** The ids of tables whose logs were found large, which takes two requests. */
    private final Cache<String, Boolean> largeLogs =
            Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).build();

    @Inject
    WrittenStatistics(StatisticsFiles files) {
        this.files = files;
    }

    TableStatisticsMetadata plan(Optional<Snapshot> target, ConnectorTableMetadata table) {
        Optional<ExtendedStatistics> earlier = target.flatMap(files::forWriting);
        if (target.isPresent() && earlier.isEmpty() && !isKnownEmpty(target.get())) {
            return TableStatisticsMetadata.empty();
        }
        Map<String, Type> columns = table.getColumns().stream()
                .filter(column -> !column.isHidden()
                        && !isComputed(target, column.getName())
                        && Measurement.canMeasure(column.getType()))
                .filter(column -> earlier.isEmpty() || earlier.get().collects(column.getName()))
                .collect(toImmutableMap(ColumnMetadata::getName, ColumnMetadata::getType));
        return columns.isEmpty() ? TableStatisticsMetadata.empty() : Measurement.request(columns, Set.of());
    }

    /** Trino measures rows before the connector fills in generated and identity columns. */
    private static boolean isComputed(Optional<Snapshot> target, String column) {
        return target.flatMap(snapshot -> snapshot.schema().struct().field(column))
                .filter(FieldRules::isComputed)
                .isPresent();
    }

    private boolean isKnownEmpty(Snapshot snapshot) {
        try {
            return (snapshot.knownTotals().isPresent() || hasSmallLog(snapshot))
                    && snapshot.loadTotals().files() == 0;
        } catch (TrinoException _) {
            // An insert needs no list of files, so it must not fail for one.
            return false;
        }
    }

    private boolean hasSmallLog(Snapshot snapshot) {
        String id = snapshot.header().metadata().id();
        if (largeLogs.getIfPresent(id) != null) {
            return false;
        }
        boolean small = SmallLogs.isSmall(snapshot.table(), snapshot.header());
        if (!small) {
            largeLogs.put(id, true);
        }
        return small;
    }

    void recordAllRows(DeltaTable table, List<Action> written, Measurement measured) {
        files.update(
                table,
                (latest, _) -> Optional.of(ExtendedStatistics.empty()
                        .advance(latest.schema(), measured, newestFile(written), latest.version())));
    }

    /**
     * @param before the version that was read
     * @param version that was committed, if the measured rows are all that it changed
     */
    void recordInsert(Snapshot before, OptionalLong version, List<Action> written, Measurement measured) {
        TableSchema schema = before.schema();
        Optional<Instant> newestFile = newestFile(written);
        Supplier<Boolean> wasEmpty = Suppliers.memoize(() -> isKnownEmpty(before));
        files.updateLater(before.table(), (table, current) -> {
            if (!before.header()
                    .metadata()
                    .id()
                    .equals(table.header().metadata().id())) {
                return Optional.empty();
            }
            // Files and columns that nobody measured must stay ahead of the next incremental analysis.
            boolean follows = version.equals(OptionalLong.of(before.version() + 1))
                    && schema.struct().fields().stream().noneMatch(FieldRules::isComputed)
                    && current.map(statistics -> statistics.version().equals(OptionalLong.of(before.version()))
                                    && measuresAll(schema, statistics, measured))
                            .orElse(true);
            return current.or(() -> wasEmpty.get() ? Optional.of(ExtendedStatistics.empty()) : Optional.empty())
                    .map(statistics -> follows
                            ? statistics.advance(schema, measured, newestFile, before.version() + 1)
                            : statistics.withValues(schema, measured));
        });
    }

    /** Leaves the statistics as the statements would have one after another. */
    void recordTransaction(Snapshot before, long version, List<Action> committed, List<StagedStatement> statements) {
        int truncation = Lists.transform(statements, StagedStatement::kind).lastIndexOf(OperationKind.TRUNCATE);
        List<StagedStatement> lasting = statements.subList(truncation + 1, statements.size()).stream()
                .filter(StagedStatement::changedFiles)
                .toList();
        Optional<Measurement> measured = lasting.stream()
                .flatMap(statement -> statement.measured().stream())
                .map(Measurement::of)
                .reduce(Measurement::plus);
        boolean complete =
                lasting.stream().allMatch(statement -> statement.measured().isPresent());
        if (truncation < 0) {
            measured.ifPresent(rows ->
                    recordInsert(before, complete ? OptionalLong.of(version) : OptionalLong.empty(), committed, rows));
        } else if (complete && measured.isPresent()) {
            recordAllRows(before.table(), committed, measured.get());
        } else {
            files.forget(before.storage());
        }
    }

    /** Another cluster may have widened the statistics since the statement was planned. */
    private static boolean measuresAll(TableSchema schema, ExtendedStatistics statistics, Measurement measured) {
        return schema.struct().fields().stream()
                .filter(field -> statistics.column(schema.ref(field)).isPresent())
                .allMatch(field -> measured.columns().containsKey(field.name().toLowerCase(ENGLISH)));
    }

    private static Optional<Instant> newestFile(List<Action> written) {
        return Streams.stream(Iterables.filter(written, AddFile.class))
                .map(file -> Instant.ofEpochMilli(file.modificationTime()))
                .max(Comparator.naturalOrder());
    }
}
