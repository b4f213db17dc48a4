package dev.sluice.plugin.handle;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** @param groupBy partition columns. Where there are any, one of the aggregates is the row count, which tells if a group exists. */
public record Aggregation(List<SluiceColumn> groupBy, List<AnswerColumn> aggregates) {
    @Override
    public String toString() {
        String keys = groupBy.stream().map(SluiceColumn::name).collect(joining(", "));
        return aggregates.stream().map(AnswerColumn::name).collect(joining(", "))
                + (keys.isEmpty() ? "" : " by " + keys);
    }
}
