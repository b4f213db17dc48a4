package dev.sluice.log.table;

import io.trino.filesystem.Location;

/** How an attempt to commit one version has ended. */
public sealed interface CommitOutcome {
    /** @param name of the commit's file, as a listing gives it */
    record Won(String name) implements CommitOutcome {}

    /** The version is another writer's, so this text will never be committed. */
    record Lost() implements CommitOutcome {}

    /** The commit may have landed, or may yet land. It must not be made again, and none of its files may be deleted. */
    record Unknown(Location commit, Throwable cause) implements CommitOutcome {}
}
