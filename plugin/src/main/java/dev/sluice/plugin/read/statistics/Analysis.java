package dev.sluice.plugin.read.statistics;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.StandardErrorCode.INVALID_ANALYZE_PROPERTY;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.type.TimeZoneKey.UTC_KEY;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.MoreCollectors;
import com.google.common.primitives.Longs;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.text.Nearest;
import dev.sluice.plugin.config.PropertyKinds;
import dev.sluice.plugin.handle.ScanFilter;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorAnalyzeMetadata;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.statistics.ColumnStatisticMetadata;
import io.trino.spi.statistics.ColumnStatisticType;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.SqlTimestampWithTimeZone;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** {@code ANALYZE}. It writes the statistics file and never commits. */
record Analysis(StatisticsFiles files, TypeMapping types) {
    private static final String MODE = "mode";
    private static final String COLUMNS = "columns";
    private static final String FILES_MODIFIED_AFTER = "files_modified_after";
    private static final SluiceColumn FILE_TIME = SluiceColumn.HIDDEN.stream()
            .filter(column -> column.role() == SluiceColumn.Role.FILE_MODIFIED_TIME)
            .collect(MoreCollectors.onlyElement());

    static final ImmutableList<PropertyMetadata<?>> PROPERTIES = ImmutableList.of(
            PropertyKinds.choice(
                    MODE, "Whether to add new files to the statistics or to start again", Mode.class, Mode.INCREMENTAL),
            new PropertyMetadata<>(
                    COLUMNS,
                    "The only columns to keep statistics for",
                    new ArrayType(VARCHAR),
                    List.class,
                    null,
                    false,
                    value -> (List<?>) value,
                    value -> value),
            new PropertyMetadata<>(
                    FILES_MODIFIED_AFTER,
                    "Read only the files that are newer than this",
                    TIMESTAMP_TZ_MILLIS,
                    Instant.class,
                    null,
                    false,
                    value -> Instant.ofEpochMilli(((SqlTimestampWithTimeZone) value).getEpochMillis()),
                    time -> SqlTimestampWithTimeZone.newInstance(3, time.toEpochMilli(), 0, UTC_KEY)));

    private enum Mode {
        INCREMENTAL,
        FULL_REFRESH
    }

    /**
     * What the end of an analysis must know of its start. It travels as the id of one of the statistics.
     *
     * @param continues where the statistics that it adds to had got to
     */
    private record Plan(boolean narrowed, Optional<Instant> continues) {
        String toId() {
            return narrowed + " "
                    + continues.map(Instant::toEpochMilli).map(String::valueOf).orElse("");
        }

        static Plan fromId(String id) {
            List<String> parts = Splitter.on(' ').splitToList(id);
            return new Plan(
                    Boolean.parseBoolean(parts.getFirst()),
                    Optional.ofNullable(Longs.tryParse(parts.getLast())).map(Instant::ofEpochMilli));
        }
    }

    ConnectorAnalyzeMetadata plan(Snapshot snapshot, SluiceTable table, Map<String, Object> properties) {
        List<SluiceColumn> all = SluiceColumn.visible(snapshot.schema(), types);
        Optional<ExtendedStatistics> earlier =
                properties.get(MODE) == Mode.FULL_REFRESH ? Optional.empty() : files.forPlanning(snapshot);
        Optional<Set<String>> named =
                Optional.ofNullable((List<?>) properties.get(COLUMNS)).map(names -> checkColumns(names, all, earlier));
        List<SluiceColumn> columns = all.stream()
                .filter(column -> Measurement.canMeasure(column.type()))
                .filter(column ->
                        named.map(names -> names.contains(column.name())).orElse(true))
                .filter(column -> earlier.isEmpty() || earlier.get().collects(column.name()))
                .toList();
        // A column that has no sketch yet needs the old files too.
        Plan plan = new Plan(
                named.isPresent()
                        || earlier.flatMap(ExtendedStatistics::analyzedColumns).isPresent(),
                earlier.filter(statistics -> columns.stream()
                                .allMatch(column ->
                                        statistics.column(column.ref()).isPresent()))
                        .map(ExtendedStatistics::analyzedUntil));
        TupleDomain<SluiceColumn> newFiles = Stream.concat(
                        plan.continues().stream(), Stream.ofNullable((Instant) properties.get(FILES_MODIFIED_AFTER)))
                .max(Comparator.naturalOrder())
                .map(time -> Range.greaterThan(
                        FILE_TIME.type(), DateTimeEncoding.packDateTimeWithZone(time.toEpochMilli(), UTC_KEY)))
                .map(range -> TupleDomain.withColumnDomains(
                        Map.of(FILE_TIME, Domain.create(ValueSet.ofRanges(range), false))))
                .orElse(TupleDomain.all());
        // An analysis cannot have a filter, so it is not asked for one on partitions.

        return new ConnectorAnalyzeMetadata(
                table.withFilter(ScanFilter.NONE.enforcing(newFiles).naming(all)),
                Measurement.request(
                        columns.stream().collect(toImmutableMap(SluiceColumn::name, SluiceColumn::type)),
                        Set.of(new ColumnStatisticMetadata(
                                FILE_TIME.name(), plan.toId(), ColumnStatisticType.MAX_VALUE))));
    }

    private static Set<String> checkColumns(
            List<?> names, List<SluiceColumn> all, Optional<ExtendedStatistics> earlier) {
        if (names.isEmpty()) {
            throw new TrinoException(INVALID_ANALYZE_PROPERTY, "columns cannot be empty");
        }
        Set<String> checked = new HashSet<>();
        for (Object name : names) {
            SluiceColumn column = all.stream()
                    .filter(candidate -> candidate.name().equalsIgnoreCase((String) name))
                    .findAny()
                    .orElseThrow(() -> new TrinoException(
                            INVALID_ANALYZE_PROPERTY,
                            "columns names %s, which is not a column of the table%s"
                                    .formatted(
                                            name,
                                            Nearest.offer(
                                                    String.valueOf(name), Lists.transform(all, SluiceColumn::name)))));
            if (earlier.isPresent() && !earlier.get().collects(column.name())) {
                throw new TrinoException(
                        INVALID_ANALYZE_PROPERTY,
                        "An earlier ANALYZE left out the column %s. Use mode = 'full_refresh' to add it"
                                .formatted(column.name()));
            }
            checked.add(column.name());
        }
        return checked;
    }

    void finish(Snapshot analyzed, ComputedStatistics computed) {
        Map.Entry<ColumnStatisticMetadata, Block> fileTime = computed.getColumnStatistics().entrySet().stream()
                .filter(entry -> entry.getKey().getStatisticType() == ColumnStatisticType.MAX_VALUE)
                .collect(MoreCollectors.onlyElement());
        Plan plan = Plan.fromId(fileTime.getKey().getConnectorAggregationId());
        Optional<Instant> newestFile = Optional.of(fileTime.getValue())
                .filter(block -> !block.isNull(0))
                .map(block -> Instant.ofEpochMilli(
                        DateTimeEncoding.unpackMillisUtc(FILE_TIME.type().getLong(block, 0))));
        Measurement measured = Measurement.of(computed);
        files.update(analyzed.table(), (latest, current) -> {
            if (!latest.header()
                    .metadata()
                    .id()
                    .equals(analyzed.header().metadata().id())) {
                throw new TrinoException(TRANSACTION_CONFLICT, "The table was re-created while it was analyzed");
            }
            Optional<ExtendedStatistics> base =
                    plan.continues().isPresent() ? current : Optional.of(ExtendedStatistics.empty());
            return base.map(statistics -> plan.narrowed()
                            ? statistics.narrowedTo(measured.columns().keySet())
                            : statistics)
                    .map(statistics -> plan.continues()
                                    .map(statistics.analyzedUntil()::equals)
                                    .orElse(true)
                            ? statistics.advance(analyzed.schema(), measured, newestFile, analyzed.version())
                            : statistics.withValues(analyzed.schema(), measured));
        });
    }
}
