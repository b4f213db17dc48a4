package dev.sluice.plugin.procedure.index;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import dev.sluice.datafile.index.IndexDefinitions;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.plugin.ddl.TableSetting;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;

/** {@code bloom_filter_fpp}. */
final class FalsePositiveRateSetting implements TableSetting {
    private static final String NAME = "bloom_filter_fpp";

    @Override
    public PropertyMetadata<?> property() {
        return PropertyMetadata.doubleProperty(
                NAME, "The chance that the Bloom index passes a file that does not hold a key", null, false);
    }

    @Override
    public Set<String> keys() {
        return Set.of(IndexDefinitions.FALSE_POSITIVE_RATE);
    }

    @Override
    public void apply(Draft draft, Optional<Object> value) {
        if (value.isEmpty()) {
            draft.unset(IndexDefinitions.FALSE_POSITIVE_RATE);
            return;
        }
        double rate = (Double) value.get();
        if (!(rate >= IndexDefinitions.MIN_RATE && rate <= IndexDefinitions.MAX_RATE)) {
            throw new TrinoException(
                    INVALID_TABLE_PROPERTY,
                    "%s must be from %s to %s, but is %s"
                            .formatted(NAME, plain(IndexDefinitions.MIN_RATE), plain(IndexDefinitions.MAX_RATE), rate));
        }
        draft.set(IndexDefinitions.FALSE_POSITIVE_RATE, plain(rate));
    }

    @Override
    public Optional<Object> describe(TableHeader header) {
        return IndexDefinitions.falsePositiveRate(header.metadata().configuration())
                .map(Object.class::cast);
    }

    private static String plain(double rate) {
        return BigDecimal.valueOf(rate).stripTrailingZeros().toPlainString();
    }
}
