package dev.sluice.plugin.handle;

import com.google.common.primitives.Longs;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.VariantPath;
import io.airlift.slice.Slice;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.BigintType;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A condition that a scan can test on its rows.
 *
 * @param others if the column is a cast of a path, what it lacks: a row with a value in one of these is undecided
 * @param triesCast whether {@code TRY_CAST} of the only other column decides such a row
 */
public record RowTest(SluiceColumn column, Domain domain, List<SluiceColumn> others, boolean triesCast) {
    public static RowTest of(SluiceColumn column, Domain domain) {
        return new RowTest(column, domain, List.of(), false);
    }

    public boolean decidesEveryRow() {
        return others.isEmpty() || triesCast;
    }

    /**
     * What some tests ask of casts of their paths. Each range binds only where its cast converts all values, so one
     * that is empty would not rule every row out, and is left out.
     */
    public static Map<ColumnRef, Domain> castRanges(Collection<RowTest> tests) {
        Map<ColumnRef, Domain> ranges = new HashMap<>();
        tests.forEach(test -> test.castRanges().forEach((cast, range) -> ranges.merge(cast, range, Domain::intersect)));
        ranges.values().removeIf(Domain::isNone);
        return ranges;
    }

    private Map<ColumnRef, Domain> castRanges() {
        VariantPath path = column.ref().variantPath().orElse(null);
        if (path == null || domain.isNullAllowed()) {
            return Map.of();
        }
        return switch (path.form()) {
            case CAST -> Map.of(column.ref(), domain);
            case TEXT -> textRanges(column.ref().withoutVariantPath(), path);
            case JSON, VARIANT, OBSTACLE -> Map.of();
        };
    }

    /** Texts are not in the order of their numbers, so only a list of them says anything of integers. */
    private Map<ColumnRef, Domain> textRanges(ColumnRef variant, VariantPath path) {
        ColumnRef strings = variant.at(path.castTo(DeltaPrimitive.STRING));
        if (!domain.getValues().isDiscreteSet()) {
            return Map.of(strings, domain);
        }
        List<Long> integers = domain.getValues().getDiscreteSet().stream()
                .map(text -> Longs.tryParse(((Slice) text).toStringUtf8()))
                .filter(Objects::nonNull)
                .toList();
        return Map.of(
                strings,
                domain,
                variant.at(path.castTo(DeltaPrimitive.LONG)),
                integers.isEmpty()
                        ? Domain.none(BigintType.BIGINT)
                        : Domain.multipleValues(BigintType.BIGINT, integers));
    }
}
