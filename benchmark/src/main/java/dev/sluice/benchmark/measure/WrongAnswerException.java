package dev.sluice.benchmark.measure;

/** The engines disagree, or a query did not find the rows that were put there for it. */
public final class WrongAnswerException extends RuntimeException {
    public WrongAnswerException(String message) {
        super(message);
    }
}
