package dev.sluice.datafile.skipping;

import io.trino.parquet.predicate.TupleDomainParquetPredicate;
import io.trino.parquet.reader.RowGroupInfo;
import java.util.List;

/**
 * What is left to read of a split.
 *
 * @param rows the rows that a reader of these row groups, with this page filter, returns
 */
public record RowSelection(List<RowGroupInfo> rowGroups, TupleDomainParquetPredicate pageFilter, List<RowRun> rows) {}
