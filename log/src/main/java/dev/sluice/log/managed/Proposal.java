package dev.sluice.log.managed;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;

import dev.sluice.log.concurrent.Interrupts;
import dev.sluice.log.error.Failures;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.CommitOutcome;
import dev.sluice.log.table.CommitText;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Brings one staged commit to an outcome. A request that went unanswered may still arrive, so only this file is ever
 * offered, and only for this version, until the catalog shows whose commit the version has.
 */
final class Proposal {
    private static final int MAX_ATTEMPTS = 14;
    private static final int MAX_DOUBLINGS = 8;

    private final TableStorage storage;
    private final CatalogView catalog;
    private final Publisher publisher;
    private final StagedCommit commit;
    private final CommitText text;

    /** Whether some request may have been accepted without our hearing of it. */
    private boolean mayStand;

    private Throwable obstacle = new IOException("the catalog calls the version taken, and yet does not show it");

    Proposal(TableStorage storage, CatalogView catalog, Publisher publisher, StagedCommit commit, CommitText text) {
        this.storage = storage;
        this.catalog = catalog;
        this.publisher = publisher;
        this.commit = commit;
        this.text = text;
    }

    CommitOutcome decide(Duration firstPause) {
        for (int attempt = 1; ; attempt++) {
            Verdict verdict;
            try {
                verdict = propose();
            } catch (TrinoException refusal) {
                if (!mayStand) {
                    throw refusal;
                }
                obstacle = refusal;
                return settle(false).orElseGet(this::unknown);
            }
            switch (verdict) {
                case Verdict.Accepted _ -> {
                    return new CommitOutcome.Won(commit.name());
                }
                // Even this can be about our own request, sent twice by a proxy.
                case Verdict.VersionTaken _ -> mayStand = true;
                case Verdict.Busy(Throwable cause) -> obstacle = cause;
                case Verdict.Unknown(Throwable cause) -> {
                    mayStand = true;
                    obstacle = cause;
                }
            }
            Optional<CommitOutcome> outcome = settle(verdict instanceof Verdict.Busy);
            if (outcome.isPresent()) {
                return outcome.get();
            }
            if (attempt == MAX_ATTEMPTS || !pause(firstPause, attempt)) {
                return giveUp();
            }
        }
    }

    private Verdict propose() {
        try {
            return catalog.propose(commit, text.change());
        } catch (TrinoException refusal) {
            throw refusal;
        } catch (RuntimeException e) {
            return new Verdict.Unknown(e);
        }
    }

    /** Empty while the version is free, or if that cannot be found out. */
    private Optional<CommitOutcome> settle(boolean makeRoom) {
        try {
            CatalogState state = catalog.ask().orElseThrow(() -> new IOException("the catalog has no such table"));
            if (state.latestVersion() >= commit.version()) {
                return Optional.of(isOurs(state) ? new CommitOutcome.Won(commit.name()) : new CommitOutcome.Lost());
            }
            if (makeRoom) {
                publisher.publish(state.latestVersion());
            }
        } catch (IOException | RuntimeException e) {
            obstacle = e;
        }
        return Optional.empty();
    }

    private boolean isOurs(CatalogState state) throws IOException {
        Optional<StagedCommit> accepted = state.commit(commit.version());
        return accepted.isPresent()
                ? accepted.get().fileName().equals(commit.fileName())
                : text.isIn(storage.fileSystem().newInputFile(storage.logFile(LogFile.commitName(commit.version()))));
    }

    private CommitOutcome giveUp() {
        if (mayStand) {
            return unknown();
        }
        throw new TrinoException(
                SLUICE_METASTORE_ERROR,
                "The catalog takes no commit to %s for now, so nothing was committed: %s"
                        .formatted(
                                storage.root(),
                                obstacle instanceof TrinoException known
                                        ? known.getRawMessage()
                                        : Failures.reason(obstacle)),
                obstacle);
    }

    private CommitOutcome unknown() {
        return new CommitOutcome.Unknown(storage.logFile(commit.name()), obstacle);
    }

    private static boolean pause(Duration first, int attempt) {
        long longest = first.toMillis() << Math.min(attempt - 1, MAX_DOUBLINGS);
        return Interrupts.sleep(ThreadLocalRandom.current().nextLong(longest / 2, longest + 1));
    }
}
