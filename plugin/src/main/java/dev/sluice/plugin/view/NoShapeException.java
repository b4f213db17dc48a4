package dev.sluice.plugin.view;

/** A query is not of a form that can be refreshed by the change. The message says why, as a clause. */
public final class NoShapeException extends RuntimeException {
    private static final long serialVersionUID = 1;

    NoShapeException(String reason) {
        super(reason, null, false, false);
    }
}
