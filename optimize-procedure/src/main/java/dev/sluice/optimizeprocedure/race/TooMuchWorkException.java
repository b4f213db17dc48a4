package dev.sluice.optimizeprocedure.race;

import dev.sluice.log.transaction.WinningCommit;
import io.trino.spi.TrinoException;

/** Running the statement again on the workers is cheaper than going on. */
final class TooMuchWorkException extends RuntimeException {
    TrinoException asConflict(WinningCommit winner) {
        return winner.conflict("changed files of this transaction that have too many rows to compare");
    }
}
