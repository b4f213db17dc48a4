package dev.sluice.plugin.transaction;

import dev.sluice.log.transaction.OperationKind;
import io.trino.spi.statistics.ComputedStatistics;
import java.util.Optional;

/**
 * A write that waits for its transaction's commit.
 *
 * @param measured what Trino computed over the rows of an insert
 */
public record StagedStatement(OperationKind kind, boolean changedFiles, Optional<ComputedStatistics> measured) {}
