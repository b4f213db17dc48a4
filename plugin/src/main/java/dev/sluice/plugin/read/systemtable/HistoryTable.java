package dev.sluice.plugin.read.systemtable;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Lists;
import dev.sluice.log.action.CommitInfo;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.history.CommitTimes;
import dev.sluice.log.replay.LoggedCommit;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.snapshot.Snapshot;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** One row for each commit that is still in the log, newest first. */
record HistoryTable(Snapshot snapshot, TypeMapping types, Parallel parallel) implements MetadataTable {
    private static final int COMMITS_AT_ONCE = 16;
    private static final int COMMITS_PER_BATCH = 256;

    @Override
    public List<ColumnMetadata> columns() {
        Type textMap = new MapType(VARCHAR, VARCHAR, types.typeOperators());
        return List.of(
                new ColumnMetadata("version", BIGINT),
                new ColumnMetadata("timestamp", TIMESTAMP_TZ_MILLIS),
                new ColumnMetadata("user_id", VARCHAR),
                new ColumnMetadata("user_name", VARCHAR),
                new ColumnMetadata("operation", VARCHAR),
                new ColumnMetadata("operation_parameters", textMap),
                new ColumnMetadata("cluster_id", VARCHAR),
                new ColumnMetadata("read_version", BIGINT),
                new ColumnMetadata("isolation_level", VARCHAR),
                new ColumnMetadata("is_blind_append", BooleanType.BOOLEAN),
                new ColumnMetadata("operation_metrics", textMap),
                new ColumnMetadata("user_metadata", VARCHAR));
    }

    @Override
    public void forEachRow(TupleDomain<Integer> constraint, Consumer<List<?>> output) {
        forEachCommit(constraint, (commit, times) -> output.accept(row(commit, times)));
    }

    /** @param constraint on a table whose first column is the version */
    void forEachCommit(TupleDomain<Integer> constraint, BiConsumer<LoggedCommit, CommitTimes> consumer) {
        Domain versions = constraint.getDomain(0, BIGINT);
        CommitTimes times = new CommitTimes(snapshot, 0);
        List<LogFile> files = times.commits().descendingMap().values().stream()
                .filter(file -> versions.includesNullableValue(file.version()))
                .toList();
        for (List<LogFile> batch : Lists.partition(files, COMMITS_PER_BATCH)) {
            parallel.withParallelism(COMMITS_AT_ONCE)
                    .map(batch, file -> LoggedCommit.read(snapshot.table(), file))
                    .forEach(commit -> consumer.accept(commit, times));
        }
    }

    private static List<?> row(LoggedCommit commit, CommitTimes times) {
        CommitInfo info = commit.info();
        return List.of(
                commit.version(),
                Rows.time(times.of(commit)),
                info.text("userId"),
                info.text("userName"),
                info.text("operation"),
                info.textMap("operationParameters"),
                info.text("clusterId"),
                info.number("readVersion"),
                info.text("isolationLevel"),
                info.isBlindAppend(),
                info.textMap("operationMetrics"),
                info.text("userMetadata"));
    }
}
