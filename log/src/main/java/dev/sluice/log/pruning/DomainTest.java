package dev.sluice.log.pruning;

import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.schema.DeltaType;
import io.trino.spi.predicate.Domain;
import jakarta.annotation.Nullable;

/** One column's domain, ready to be held against bounds. */
final class DomainTest {
    private final Domain domain;
    private final boolean allValues;
    private final boolean noValues;
    private final boolean mayHideNaN;
    private final @Nullable KeyRanges ranges;

    /** @param exact whether the bounds will be the values themselves rather than statistics */
    DomainTest(DeltaType type, Domain domain, boolean exact) {
        this.domain = domain;
        this.allValues = domain.getValues().isAll();
        this.noValues = domain.getValues().isNone();
        this.mayHideNaN = !exact && OrderKeys.isFloatingPoint(type);
        this.ranges = OrderKeys.kind(type) == OrderKeys.Kind.NONE
                ? null
                : KeyRanges.of(type, domain.getValues().getRanges().getOrderedRanges());
    }

    /** Whether it can rule out a file of which only the minimum and the maximum are known. */
    boolean needsOnlyRange() {
        return ranges != null && !allValues && !domain.isNullAllowed();
    }

    Verdict judge(ColumnBounds bounds, int position) {
        Verdict ofNulls = domain.isNullAllowed() ? Verdict.ALL_ROWS : Verdict.NO_ROW;
        if (bounds.isAllNull(position)) {
            return ofNulls;
        }
        Verdict ofValues = judgeValues(bounds, position);
        return ofValues == ofNulls || bounds.nullCount(position) == 0 ? ofValues : Verdict.SOME_MAY;
    }

    private Verdict judgeValues(ColumnBounds bounds, int position) {
        if (allValues || noValues) {
            return allValues ? Verdict.ALL_ROWS : Verdict.NO_ROW;
        }
        if (ranges == null || !bounds.hasKeys()) {
            return Verdict.SOME_MAY;
        }
        Verdict verdict = ranges.judge(bounds, position);
        // Finite bounds do not prove that there is no NaN, and no range holds NaN.
        return verdict == Verdict.ALL_ROWS && mayHideNaN ? Verdict.SOME_MAY : verdict;
    }
}
