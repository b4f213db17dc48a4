package dev.sluice.log.error;

import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;

/** The numbers are a contract with clients: add new codes at the end. */
public enum SluiceErrorCode implements ErrorCodeSupplier {
    /** The log breaks the protocol: a gap, a truncated commit, a damaged checkpoint. */
    SLUICE_INVALID_LOG(0, ErrorType.EXTERNAL),
    SLUICE_INVALID_SCHEMA(1, ErrorType.EXTERNAL),
    /** The table needs a protocol version or feature that Sluice does not implement. */
    SLUICE_UNSUPPORTED_FEATURE(2, ErrorType.USER_ERROR),
    /** A data file or deletion vector is corrupt, or does not fit the schema. */
    SLUICE_BAD_DATA(3, ErrorType.EXTERNAL),
    SLUICE_MISSING_FILE(4, ErrorType.EXTERNAL),
    SLUICE_FILESYSTEM_ERROR(5, ErrorType.EXTERNAL),
    SLUICE_VERSION_NOT_FOUND(6, ErrorType.USER_ERROR),
    SLUICE_LIMIT_EXCEEDED(7, ErrorType.USER_ERROR),
    SLUICE_BAD_WRITE(8, ErrorType.EXTERNAL),
    /** Storage never said whether a commit landed. Its files were kept. */
    SLUICE_COMMIT_OUTCOME_UNKNOWN(9, ErrorType.EXTERNAL),
    SLUICE_METASTORE_ERROR(10, ErrorType.EXTERNAL),
    /** A metastore entry or a location does not lead to a Delta table. */
    SLUICE_INVALID_TABLE(11, ErrorType.EXTERNAL),
    /** A commit has landed, but the symlink manifests could not follow it. */
    SLUICE_STALE_MANIFEST(12, ErrorType.EXTERNAL);

    private static final int FIRST_CODE = 0x0551_0000;

    private final int offset;
    private final ErrorType type;

    SluiceErrorCode(int offset, ErrorType type) {
        this.offset = offset;
        this.type = type;
    }

    @Override
    public ErrorCode toErrorCode() {
        return new ErrorCode(FIRST_CODE + offset, name(), type);
    }
}
