package dev.sluice.datafile.text.scan;

import static java.util.Objects.requireNonNull;

import dev.sluice.datafile.text.format.TextColumn;
import dev.sluice.datafile.text.format.TextRequest;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.type.Type;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts the request's stand-ins where the records of a page lack a column. */
final class AbsentValues {
    private final TextRequest request;
    /** By channel, and null for those without a stand-in. */
    private final @Nullable BitSet[] positions;

    AbsentValues(TextRequest request) {
        this.request = request;
        this.positions = request.columns().stream()
                .map(column -> request.absent().containsKey(column.name()) ? new BitSet() : null)
                .toArray(BitSet[]::new);
    }

    void mark(int channel, int position) {
        if (positions[channel] != null) {
            positions[channel].set(position);
        }
    }

    /** Completes the page that was marked, and starts on the next. */
    Page fill(Page page) {
        int count = page.getPositionCount();
        Block[] blocks = IntStream.range(0, page.getChannelCount())
                .mapToObj(page::getBlock)
                .toArray(Block[]::new);
        for (int channel = 0; channel < positions.length; channel++) {
            BitSet marked = positions[channel];
            if (marked != null && !marked.isEmpty()) {
                TextColumn column = request.columns().get(channel);
                Block standIns =
                        requireNonNull(request.absent().get(column.name())).apply(count);
                blocks[channel] = marked.cardinality() == count
                        ? standIns
                        : mix(column.type(), blocks[channel], standIns, marked);
                marked.clear();
            }
        }
        return new Page(count, blocks);
    }

    private static Block mix(Type type, Block read, Block standIns, BitSet marked) {
        BlockBuilder mixed = type.createBlockBuilder(null, read.getPositionCount());
        for (int position = 0; position < read.getPositionCount(); position++) {
            Block source = marked.get(position) ? standIns : read;
            mixed.append(source.getUnderlyingValueBlock(), source.getUnderlyingValuePosition(position));
        }
        return mixed.build();
    }
}
