package dev.sluice.datafile.text.format;

import io.trino.spi.block.Block;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/**
 * What to make of a file's records.
 *
 * @param columns the channels, matched by name in any case; one that the file lacks is null, unless absent has it
 * @param skipped the names that are known but not wanted
 * @param ignoreUnknown whether to drop other columns and fields, which otherwise do not fit
 * @param rescue whether what does not fit goes, as JSON text, to one more channel instead of failing
 * @param zone for a time without an offset in a column with time zone
 * @param absent by a column's name, what stands in where the file or a record lacks it; it gives as many values as it is asked for
 */
public record TextRequest(
        List<TextColumn> columns,
        Set<String> skipped,
        boolean ignoreUnknown,
        boolean rescue,
        ZoneId zone,
        Map<String, IntFunction<Block>> absent) {

    public TextRequest {
        columns = List.copyOf(columns);
        absent = Map.copyOf(absent);
        skipped = skipped.stream().map(TextColumn::normalize).collect(Collectors.toUnmodifiableSet());
    }
}
