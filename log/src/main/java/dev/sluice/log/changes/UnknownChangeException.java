package dev.sluice.log.changes;

/** The difference between two versions cannot be worked out. The message says why, as a clause. */
public final class UnknownChangeException extends Exception {
    UnknownChangeException(String reason) {
        super(reason);
    }
}
