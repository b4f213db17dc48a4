package dev.sluice.datafile.write;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.Streams;
import dev.sluice.datafile.column.Conversion;
import dev.sluice.log.schema.DeltaField;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Checks a query's rows against the schema and brings them into the form in which they are stored. */
public final class RowPreparer {
    private final List<Optional<Consumer<Block>>> checks;
    private final List<Conversion> conversions;
    private final int[] storedChannels;
    private final int[] partitionChannels;

    /** Takes one input type for each column of the table. */
    public RowPreparer(WriteTarget target, List<Type> inputTypes, TypeOperators operators) {
        List<DeltaField> columns = target.schema().struct().fields();
        checkArgument(
                inputTypes.size() == columns.size(), "%s types for %s columns", inputTypes.size(), columns.size());
        StorageConversions storage = new StorageConversions(operators);
        this.checks = columns.stream().map(NullChecks::of).toList();
        this.conversions = Streams.zip(
                        columns.stream(),
                        inputTypes.stream(),
                        (column, input) -> storage.of(column.name(), column.type(), input))
                .toList();
        Map<String, Integer> channels = new HashMap<>();
        columns.forEach(column -> channels.put(column.name(), channels.size()));
        this.storedChannels = target.storedColumns().stream()
                .map(DeltaField::name)
                .mapToInt(channels::get)
                .toArray();
        this.partitionChannels = target.schema().partitionColumns().stream()
                .map(DeltaField::name)
                .mapToInt(channels::get)
                .toArray();
    }

    /** The same rows twice: the columns that a file holds, and the partition columns. */
    public record Rows(Page stored, Page partitioning) {}

    public Rows prepare(Page page) {
        checkArgument(
                page.getChannelCount() == checks.size(),
                "%s channels for %s columns",
                page.getChannelCount(),
                checks.size());
        if (storedChannels.length == 0) {
            throw new TrinoException(
                    NOT_SUPPORTED, "Cannot write to a table whose columns are all partition columns or void");
        }
        Block[] blocks = new Block[checks.size()];
        for (int channel = 0; channel < blocks.length; channel++) {
            Block block = page.getBlock(channel);
            checks.get(channel).ifPresent(check -> check.accept(block));
            blocks[channel] = conversions.get(channel).apply(block);
        }
        Page converted = new Page(page.getPositionCount(), blocks);
        return new Rows(converted.getColumns(storedChannels), converted.getColumns(partitionChannels));
    }
}
