package dev.sluice.datafile.column;

import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Converts a column chunk's dictionary once, instead of each row that refers to it. It serves one reader. */
final class DictionaryConversion implements Conversion {
    private final Conversion values;
    private @Nullable Block dictionary;
    private boolean attempted;
    private Optional<Block> converted = Optional.empty();

    private DictionaryConversion(Conversion values) {
        this.values = values;
    }

    static Conversion of(Conversion values) {
        return values == NONE ? NONE : new DictionaryConversion(values);
    }

    @Override
    public Block apply(Block block) {
        if (!(block instanceof DictionaryBlock encoded)) {
            return values.apply(block);
        }
        if (encoded.getDictionary() != dictionary) {
            // It may be a page of which a filter left a few rows. Only a chunk's dictionary comes again.
            dictionary = encoded.getDictionary();
            attempted = false;
            converted = Optional.empty();
        } else if (!attempted) {
            attempted = true;
            converted = convertWhole(encoded.getDictionary());
        }
        return converted.isPresent()
                ? converted
                        .get()
                        .copyPositions(encoded.getRawIds(), encoded.getRawIdsOffset(), encoded.getPositionCount())
                : values.apply(block);
    }

    private Optional<Block> convertWhole(Block all) {
        try {
            return Optional.of(values.apply(all));
        } catch (RuntimeException _) {
            // A value that cannot be converted does no harm unless a row that is read holds it.
            return Optional.empty();
        }
    }
}
