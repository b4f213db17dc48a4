package dev.sluice.log.transaction;

/** Work that follows a commit. */
public interface CommitHook {
    /**
     * Runs on the committing thread, while this server's next commit to the table waits, so slow work belongs in the
     * background. A failure is only logged, unless it is a {@link CommitMayStandException}: that fails the statement.
     */
    void committed(CommitNotice commit);
}
