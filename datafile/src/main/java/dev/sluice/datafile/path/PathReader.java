package dev.sluice.datafile.path;

import static io.trino.spi.type.VarbinaryType.VARBINARY;

import dev.sluice.datafile.variant.Shredding;
import dev.sluice.datafile.variant.VariantColumn;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.schema.VariantPath.Form;
import io.trino.spi.block.Block;
import io.trino.spi.variant.Header.BasicType;
import io.trino.spi.variant.Metadata;
import io.trino.spi.variant.Variant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Reads one path from some row groups of a file. */
final class PathReader implements PartReader {
    private final PathOutput output;
    private final PathWalk walk;
    private final Optional<Part> encoded;
    private final Optional<Part> typed;
    private final Optional<Shredding> typedShredding;
    private final Optional<Part> metadata;
    private final List<Part> parents;

    /** Present if the path ends at a typed leaf. */
    private final Optional<TypedValues> leaf;

    PathReader(ShreddedPath stored, LeafCounts counts, TypeMapping types) {
        this.output = new PathOutput(stored.path(), types);
        this.walk = new PathWalk(stored.path(), stored.stepsTaken());
        this.encoded = stored.encoded(counts);
        this.typed = stored.typed();
        this.typedShredding = typed.map(part -> Shredding.ofTyped(part.node()));
        this.leaf = typed.filter(part -> stored.isComplete() && part.node().isPrimitive())
                .map(part -> new TypedValues(part.node(), output));
        this.metadata = stored.metadata().filter(_ -> encoded.isPresent() || (typed.isPresent() && leaf.isEmpty()));
        this.parents = stored.path().form() == Form.OBSTACLE ? stored.doubtfulParents(counts) : List.of();
    }

    @Override
    public List<Part> parts() {
        return Stream.concat(Stream.of(encoded, typed, metadata).flatMap(Optional::stream), parents.stream())
                .toList();
    }

    @Override
    public Block read(Function<Part, Block> blocks, int rows) {
        if (encoded.isEmpty() && typed.isEmpty() && parents.isEmpty()) {
            return output.nulls(rows);
        }
        Optional<Block> encodedBlock = encoded.map(blocks);
        if (leaf.isPresent() && encodedBlock.map(this::addsNothing).orElse(true)) {
            return leaf.get().convert(blocks.apply(typed.orElseThrow()));
        }
        IntFunction<Variant> starts = starts(encodedBlock, typed.map(blocks), metadata.map(blocks));
        if (output.path().form() != Form.OBSTACLE) {
            return output.block(rows, row -> walk.value(starts.apply(row)));
        }
        List<Shredding.Values> above =
                parents.stream().map(blocks).map(Shredding::encodedValues).toList();
        return output.block(rows, row -> {
            for (Shredding.Values parent : above) {
                Variant value = parent.get(row, Metadata.EMPTY_METADATA);
                if (value != null && value.basicType() != BasicType.OBJECT) {
                    return value;
                }
            }
            return walk.obstacle(starts.apply(row));
        });
    }

    private boolean addsNothing(Block encodedValues) {
        boolean dropsNulls = output.dropsNulls();
        for (int row = 0; row < encodedValues.getPositionCount(); row++) {
            if (!encodedValues.isNull(row)
                    && !(dropsNulls && VARBINARY.getSlice(encodedValues, row).equals(Variant.NULL_VALUE.data()))) {
                return false;
            }
        }
        return true;
    }

    /** The values at which the shredded part of the path ends. */
    private IntFunction<Variant> starts(
            Optional<Block> encodedBlock, Optional<Block> typedBlock, Optional<Block> keys) {
        Shredding.Values values = Shredding.combined(
                encodedBlock.map(Shredding::encodedValues),
                typedBlock.map(block -> typedShredding.orElseThrow().binder().apply(block)));
        if (keys.isEmpty()) {
            return row -> values.get(row, Metadata.EMPTY_METADATA);
        }
        Block dictionaries = keys.get();
        return row -> dictionaries.isNull(row) ? null : values.get(row, VariantColumn.metadata(dictionaries, row));
    }
}
