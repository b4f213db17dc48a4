package dev.sluice.log.transaction;

import com.google.common.base.Throwables;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;

/** A failure after which the commit is in the log, or may yet be. It must not be made again, and its files must stay. */
public final class CommitMayStandException extends TrinoException {
    public CommitMayStandException(ErrorCodeSupplier code, String message, Throwable cause) {
        super(() -> fatal(code.toErrorCode()), message, cause);
    }

    /** Under a retry policy Trino would otherwise run the statement's task again. */
    public static ErrorCode fatal(ErrorCode code) {
        return new ErrorCode(code.getCode(), code.getName(), code.getType(), true);
    }

    /** Looks at the causes too, since callers add the table's name to a failure. */
    public static boolean isIn(Throwable failure) {
        return Throwables.getCausalChain(failure).stream().anyMatch(CommitMayStandException.class::isInstance);
    }
}
