package dev.sluice.log.table;

import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import io.trino.filesystem.TrinoInputFile;
import java.io.IOException;
import java.util.Optional;

/**
 * The one way to a table's log. An implementation decides which versions exist and which file holds each commit, so a
 * commit's name is taken from a listing or from the outcome that made it, and never worked out from its version.
 */
public interface TableLog {
    /**
     * The files of a range of versions, with every commit that was won before the call.
     *
     * @param toVersion inclusive, or {@link LogListing#LATEST}
     */
    LogListing list(long fromVersion, long toVersion);

    default LogListing listAll() {
        return list(0, LogListing.LATEST);
    }

    /** Whether it has any version. A failure to find out is an error. */
    default boolean exists() {
        return listAll().latestVersion().isPresent();
    }

    /** Makes no request. The name is relative to the log's folder. */
    TrinoInputFile open(String name);

    /** Spares the request that would ask for the size. */
    TrinoInputFile open(String name, long size);

    /** Refuses a log in which commits are not safe. Each commit asks again, but a statement asks first to spare its work. */
    void checkWritable();

    /** A place in which to put a large commit together. */
    CommitSpool newSpool(long version) throws IOException;

    /**
     * Tries to make a text the commit of a version, whole or not at all. Any exception means that nothing was committed.
     *
     * @param version the next after one that a listing has shown to be the latest, since a cleaned-up version looks free
     */
    CommitOutcome commit(long version, CommitText text);

    /** Whether a catalog decides its commits. Only such a log may serve a table with the feature {@code catalogManaged}. */
    default boolean isManaged() {
        return false;
    }

    /** Present for a {@linkplain #isManaged managed} log. Makes no request. */
    default Optional<TableRequirements> requirements() {
        return Optional.empty();
    }

    default boolean allows(Maintenance work) {
        return true;
    }

    /** Returns once each commit up to a version has its usual name, and no listing will give another. */
    default void publish(long version) {}

    /** Whether a file is that of the latest version, if the log can tell without a request. It then stands for a listing. */
    default boolean isKnownToEndWith(LogFile last) {
        return false;
    }
}
