package dev.sluice.plugin.read.systemtable;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.primitives.Longs;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.transaction.OperationKind;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.MapType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** {@code "v$refreshes"}: one row for each refresh whose commit is still in the log, newest first. */
public record RefreshesTable(Snapshot snapshot, TypeMapping types, Parallel parallel) implements MetadataTable {
    // The keys in a commit's parameters and metrics.
    public static final String MODE = "refreshMode";
    public static final String REASON = "reason";
    public static final String SOURCE_VERSIONS = "sourceVersions";
    public static final String ROWS_READ = "numSourceRows";

    @Override
    public List<ColumnMetadata> columns() {
        return List.of(
                new ColumnMetadata("version", BIGINT),
                new ColumnMetadata("refreshed_at", TIMESTAMP_TZ_MILLIS),
                new ColumnMetadata("refreshed_by", VARCHAR),
                new ColumnMetadata("mode", VARCHAR),
                new ColumnMetadata("reason", VARCHAR),
                new ColumnMetadata("source_versions", new MapType(VARCHAR, BIGINT, types.typeOperators())),
                new ColumnMetadata("rows_read", BIGINT),
                new ColumnMetadata("rows_written", BIGINT));
    }

    @Override
    public void forEachRow(TupleDomain<Integer> constraint, Consumer<List<?>> output) {
        new HistoryTable(snapshot, types, parallel).forEachCommit(constraint, (commit, times) -> {
            CommitInfo info = commit.info();
            if (info.text("operation").equals(Optional.of(OperationKind.REFRESH_VIEW.historyName()))) {
                Map<String, String> parameters =
                        info.textMap("operationParameters").orElse(Map.of());
                Map<String, String> metrics = info.textMap("operationMetrics").orElse(Map.of());
                output.accept(List.of(
                        commit.version(),
                        Rows.time(times.of(commit)),
                        info.text("userName"),
                        Optional.ofNullable(parameters.get(MODE)),
                        Optional.ofNullable(parameters.get(REASON)),
                        Optional.ofNullable(parameters.get(SOURCE_VERSIONS)).flatMap(RefreshesTable::versions),
                        Optional.ofNullable(metrics.get(ROWS_READ)).map(Longs::tryParse),
                        Optional.ofNullable(metrics.get("numOutputRows")).map(Longs::tryParse)));
            }
        });
    }

    private static Optional<Map<String, Long>> versions(String json) {
        try {
            return Optional.of(LogJson.MAPPER
                    .readTree(json)
                    .propertyStream()
                    .collect(toImmutableMap(
                            Map.Entry::getKey, source -> source.getValue().asLong())));
        } catch (JsonProcessingException _) {
            return Optional.empty();
        }
    }
}
