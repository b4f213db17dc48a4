package dev.sluice.optimizeprocedure.race;

import static io.trino.spi.type.BigintType.BIGINT;

import com.google.common.collect.Lists;
import dev.sluice.datafile.read.ReadRequest;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.files.FileChunk;
import dev.sluice.log.files.LiveChunk;
import dev.sluice.log.pruning.RowFilter;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.transaction.Read;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeUtils;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** The rows that an operation's scans may have depended on, or would have if they had been there. */
final class ReadRows {
    private static final long MAX_TESTS_OF_RANGES = 200_000_000;
    private static final long MAX_TESTS_OF_CONDITIONS = 100_000;

    private final Race race;
    private final List<Read> reads;
    private final TypeMapping shownTypes;
    /** By path. Winner after winner changes the same file, which is thus read only once. */
    private final Map<String, DeletionVector> withinRanges = new HashMap<>();

    private long testsOfRanges;
    private long testsOfConditions;

    ReadRows(Race race, List<Read> reads, TypeMapping shownTypes) {
        this.race = race;
        this.reads = reads;
        this.shownTypes = shownTypes;
    }

    /** Judged by the log alone. */
    boolean mayBeIn(AddFile file) {
        return !filters(file).isEmpty();
    }

    /** Those of the rows that may be among them, by a quick test. */
    FileRows narrow(FileRows some) {
        return narrow(some, filters(some.file()));
    }

    boolean includeAnyOf(FileRows some) {
        List<RowFilter> filters = filters(some.file());
        DeletionVector suspects = narrow(some, filters).rows();
        if (suspects.isEmpty() || filters.contains(RowFilter.ALL)) {
            return !suspects.isEmpty();
        }
        List<ColumnRef> columns = filters.stream()
                .flatMap(filter -> Stream.concat(
                        domains(filter.ranges()).keySet().stream(),
                        filter.condition().stream().flatMap(condition -> condition.dataColumns().stream())))
                .distinct()
                .toList();
        AtomicBoolean found = new AtomicBoolean();
        race.scan(some.file(), request(columns, union(filters)), found::get, page -> {
            Block positions = page.getBlock(columns.size());
            for (int row = 0; row < page.getPositionCount() && !found.get(); row++) {
                if (suspects.contains(BIGINT.getLong(positions, row))) {
                    found.set(passesAny(filters, some.file(), blocks(page, columns), row));
                }
            }
        });
        return found.get();
    }

    private boolean passesAny(List<RowFilter> filters, AddFile file, Function<ColumnRef, Block> blocks, int row) {
        for (RowFilter filter : filters) {
            if (++testsOfRanges > MAX_TESTS_OF_RANGES) {
                throw new TooMuchWorkException();
            }
            if (within(filter.ranges(), blocks).test(row)
                    && filter.condition()
                            .map(condition -> mayHold(condition, file, blocks, row))
                            .orElse(true)) {
                return true;
            }
        }
        return false;
    }

    private boolean mayHold(RowFilter.Condition condition, AddFile file, Function<ColumnRef, Block> blocks, int row) {
        if (++testsOfConditions > MAX_TESTS_OF_CONDITIONS) {
            throw new TooMuchWorkException();
        }
        return condition.mayHold(file, Lists.transform(condition.dataColumns(), blocks::apply), row);
    }

    private List<RowFilter> filters(AddFile file) {
        LiveChunk chunk = new LiveChunk(new FileChunk(List.of(file)));
        return reads.stream()
                .filter(read -> read.files().select(chunk).count() > 0)
                .map(read -> read.rows().orElseThrow())
                .toList();
    }

    private FileRows narrow(FileRows some, List<RowFilter> filters) {
        AddFile file = some.file();
        if (filters.isEmpty() || some.rows().isEmpty()) {
            return new FileRows(file, DeletionVector.EMPTY);
        }
        TupleDomain<ColumnRef> ranges = union(filters);
        if (ranges.isAll()) {
            return some;
        }
        return new FileRows(
                file, some.rows().intersection(withinRanges.computeIfAbsent(file.path(), _ -> find(file, ranges))));
    }

    private DeletionVector find(AddFile file, TupleDomain<ColumnRef> ranges) {
        List<ColumnRef> columns = List.copyOf(domains(ranges).keySet());
        DeletionVector.Builder found = new DeletionVector.Builder();
        race.scan(file, request(columns, ranges), () -> false, page -> {
            Block positions = page.getBlock(columns.size());
            IntPredicate within = within(ranges, blocks(page, columns));
            for (int row = 0; row < page.getPositionCount(); row++) {
                if (within.test(row)) {
                    found.add(BIGINT.getLong(positions, row));
                }
            }
        });
        return found.build();
    }

    private static IntPredicate within(TupleDomain<ColumnRef> ranges, Function<ColumnRef, Block> blocks) {
        IntPredicate within = _ -> !ranges.isNone();
        for (Map.Entry<ColumnRef, Domain> column : domains(ranges).entrySet()) {
            Block values = blocks.apply(column.getKey());
            Domain domain = column.getValue();
            within = within.and(
                    row -> domain.includesNullableValue(TypeUtils.readNativeValue(domain.getType(), values, row)));
        }
        return within;
    }

    private static Function<ColumnRef, Block> blocks(SourcePage page, List<ColumnRef> columns) {
        return column -> page.getBlock(columns.indexOf(column));
    }

    private static TupleDomain<ColumnRef> union(List<RowFilter> filters) {
        return TupleDomain.columnWiseUnion(Lists.transform(filters, RowFilter::ranges));
    }

    private static Map<ColumnRef, Domain> domains(TupleDomain<ColumnRef> ranges) {
        return ranges.getDomains().orElse(Map.of());
    }

    private ReadRequest request(List<ColumnRef> columns, TupleDomain<ColumnRef> ranges) {
        return new ReadRequest(
                race.read().schema().mappingMode(),
                columns,
                true,
                ranges,
                shownTypes,
                race.bench().readerOptions(),
                Domain.DEFAULT_COMPACTION_THRESHOLD);
    }
}
