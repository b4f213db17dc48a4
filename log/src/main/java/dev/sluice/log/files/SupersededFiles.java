package dev.sluice.log.files;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.action.RemoveFile;
import java.util.Optional;

/**
 * The protocol's reconciliation of file actions, for a replay from the newest commit backwards. An {@code add} ends
 * every older entry of its path. A {@code remove} ends only the entry with its deletion vector, and only in older
 * commits, since order inside a commit means nothing.
 */
public final class SupersededFiles {
    private static final int SIEVE_WORDS = 1024;

    /** A bit for each path's hash, which spares nearly all of a large table's files the search after a small commit. */
    private final long[] sieve = new long[SIEVE_WORDS];

    private boolean hasRemoves;
    private final FileKeys addedPaths = new FileKeys();
    private final FileKeys removed = new FileKeys();
    private FileKeys removedInCommit = new FileKeys();

    /** Returns whether the entry is live. */
    public boolean add(AddFile file) {
        mark(file.path());
        return addedPaths.add(file.path(), Optional.empty()) && !removed.contains(file.path(), file.deletionVector());
    }

    public void remove(RemoveFile file) {
        mark(file.path());
        hasRemoves = true;
        removedInCommit.add(file.path(), file.deletionVector());
    }

    private void mark(String path) {
        long hash = FileKeys.pathHash(path);
        sieve[word(hash)] |= bit(hash);
    }

    private static int word(long hash) {
        return (int) (hash >>> 8) & (SIEVE_WORDS - 1);
    }

    private static long bit(long hash) {
        return 1L << (hash >>> 1);
    }

    public boolean hasRemoves() {
        return hasRemoves;
    }

    public void endCommit() {
        removed.addAll(removedInCommit);
        removedInCommit = new FileKeys();
    }

    public boolean mayContain(long pathHash) {
        return (sieve[word(pathHash)] & bit(pathHash)) != 0
                && (addedPaths.mayContain(pathHash) || removed.mayContain(pathHash));
    }

    public boolean contains(String path, Optional<DeletionVectorDescriptor> vector) {
        return addedPaths.contains(path, Optional.empty()) || removed.contains(path, vector);
    }
}
