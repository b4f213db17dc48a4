package dev.sluice.plugin.handle;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * A scan that returns aggregates in place of rows.
 *
 * @param groupBy partition columns. Where there are any, one of the aggregates is the row count, which tells if a group exists.
 */
public record AnswerTable(SluiceTable table, List<SluiceColumn> groupBy, List<AnswerColumn> aggregates)
        implements Scan {
    @Override
    public String toString() {
        String keys = groupBy.stream().map(SluiceColumn::name).collect(joining(", "));
        return "%s answering [%s%s]"
                .formatted(
                        table,
                        aggregates.stream().map(AnswerColumn::name).collect(joining(", ")),
                        keys.isEmpty() ? "" : " by " + keys);
    }
}
