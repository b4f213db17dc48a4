package dev.sluice.plugin.read.statistics;

import com.google.common.collect.Lists;
import dev.sluice.log.bounds.End;
import dev.sluice.log.bounds.OrderKey;
import dev.sluice.log.pruning.ColumnFacts;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.pruning.Selection;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.plugin.handle.SluiceColumn;
import dev.sluice.plugin.handle.SluiceTable;
import io.airlift.slice.Slice;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Type;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The ranges in which the log proves all values of a scan to lie. Trino carries what it is told of a source across the
 * join's equalities to the target, which so is pruned where the source is too large for a dynamic filter. Unlike an
 * estimate, a range that is too narrow would lose rows.
 */
public final class SourceBounds {
    /** Up to this many, Trino's default settings collect the keys themselves. */
    private static final long MAX_DYNAMIC_FILTER_ROWS = 30_000;

    private static final long MAX_MILLIS = Instant.parse("9999-12-31T00:00:00Z").toEpochMilli();

    private final List<Extent> extents;
    private long rows;

    private SourceBounds(Collection<SluiceColumn> columns) {
        extents =
                columns.stream().filter(SourceBounds::canBound).map(Extent::new).toList();
    }

    static TupleDomain<SluiceColumn> of(Snapshot snapshot, SluiceTable table, TypeMapping types) {
        boolean isSmall = snapshot.knownTotals()
                .filter(totals -> totals.rows().orElse(Long.MAX_VALUE) <= MAX_DYNAMIC_FILTER_ROWS)
                .isPresent();
        if (isSmall) {
            return TupleDomain.all();
        }
        SourceBounds bounds = new SourceBounds(table.projected()
                .<Collection<SluiceColumn>>map(Set::copyOf)
                .orElseGet(() -> SluiceColumn.visible(snapshot.schema(), types)));
        bounds.addAll(snapshot, table.pruner(snapshot.storage(), Optional.empty()));
        return bounds.isFew() ? TupleDomain.all() : bounds.build();
    }

    /** For all files of a snapshot, however few rows they have. */
    public static TupleDomain<SluiceColumn> ofFiles(Snapshot snapshot, List<SluiceColumn> columns) {
        SourceBounds bounds = new SourceBounds(columns);
        bounds.addAll(snapshot, FilePruner.allFiles(snapshot.storage()));
        return bounds.build();
    }

    private void addAll(Snapshot snapshot, FilePruner pruner) {
        snapshot.scan(pruner, selection -> {
            if (selection.count() > 0) {
                add(
                        selection,
                        ColumnFacts.of(
                                selection.chunk(), Lists.transform(extents, extent -> extent.column.fileColumn())));
            }
        });
    }

    private static boolean canBound(SluiceColumn column) {
        return !column.isHidden()
                && switch (column.ref().type()) {
                    case DeltaPrimitive.BYTE,
                            DeltaPrimitive.SHORT,
                            DeltaPrimitive.INTEGER,
                            DeltaPrimitive.LONG,
                            DeltaPrimitive.DATE,
                            DeltaPrimitive.TIMESTAMP,
                            DeltaPrimitive.TIMESTAMP_NTZ,
                            DeltaPrimitive.STRING -> true;
                    case DeltaDecimal _ -> true;
                    default -> false;
                };
    }

    private synchronized void add(Selection selection, List<ColumnFacts> facts) {
        selection.positions().stream().forEach(file -> {
            rows += selection.chunk().files().rowCount(file).orElse(MAX_DYNAMIC_FILTER_ROWS + 1);
            for (int index = 0; index < extents.size(); index++) {
                extents.get(index).add(facts.get(index), file);
            }
        });
    }

    private synchronized boolean isFew() {
        return rows <= MAX_DYNAMIC_FILTER_ROWS;
    }

    private synchronized TupleDomain<SluiceColumn> build() {
        Map<SluiceColumn, Domain> domains = new HashMap<>();
        extents.forEach(extent -> extent.domain().ifPresent(domain -> domains.put(extent.column, domain)));
        return TupleDomain.withColumnDomains(domains);
    }

    private static final class Extent {
        private final SluiceColumn column;
        private OrderKey low = OrderKey.HIGHEST;
        private OrderKey high = OrderKey.LOWEST;
        private boolean nullable;

        Extent(SluiceColumn column) {
            this.column = column;
        }

        void add(ColumnFacts facts, int file) {
            nullable |= facts.mayHoldNull(file);
            if (facts.mayHoldValue(file)) {
                low = End.LOW.outermost(low, facts.outer(file, End.LOW));
                high = End.HIGH.outermost(high, facts.outer(file, End.HIGH));
            }
        }

        Optional<Domain> domain() {
            if (low.equals(OrderKey.LOWEST) || high.equals(OrderKey.HIGHEST) || low.compareTo(high) > 0) {
                return Optional.empty();
            }
            return value(low, End.LOW)
                    .flatMap(from -> value(high, End.HIGH).map(to -> Range.range(column.type(), from, true, to, true)))
                    .map(range -> Domain.create(ValueSet.ofRanges(range), nullable));
        }

        /** A value of the column's type at the key or beyond it. A key that was widened need not be one. */
        private Optional<Object> value(OrderKey key, End end) {
            DeltaType stored = column.ref().type();
            Type type = column.type();
            if (stored == DeltaPrimitive.STRING) {
                return plainText(key.bytes(), end);
            }
            if (stored == DeltaPrimitive.TIMESTAMP || stored == DeltaPrimitive.TIMESTAMP_NTZ) {
                // Whole milliseconds suit every precision, however it rounds.
                long millis = end == End.LOW ? Math.floorDiv(key.number(), 1000) : Math.ceilDiv(key.number(), 1000);
                return Math.abs(millis) > MAX_MILLIS
                        ? Optional.empty()
                        : Optional.ofNullable(StoredValues.toTrino(type, millis * 1000));
            }
            if (stored instanceof DeltaDecimal decimal
                    && !decimal.isShort()
                    && key.bytes().length() != Int128.SIZE) {
                return Optional.empty();
            }
            return Optional.of(key.toStored(stored)).filter(value -> fits(type, value));
        }
    }

    private static boolean fits(Type type, Object value) {
        if (type instanceof DecimalType decimal) {
            return !Decimals.overflows(
                    value instanceof Int128 wide ? wide : Int128.valueOf((long) value), decimal.getPrecision());
        }
        long limit = Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * type.getFlatFixedSize());
        return (long) value >= -limit && (long) value <= limit;
    }

    /** A bound may be cut inside a character, so only its start in ASCII is used. The upper one is raised past all that start so. */
    private static Optional<Object> plainText(Slice bound, End end) {
        int length = 0;
        while (length < bound.length() && bound.getUnsignedByte(length) < Byte.MAX_VALUE) {
            length++;
        }
        Slice text = bound.copy(0, length);
        if (end == End.HIGH) {
            if (length == 0) {
                return Optional.empty();
            }
            text.setByte(length - 1, text.getByte(length - 1) + 1);
        }
        return Optional.of(text);
    }
}
