package dev.sluice.log.files;

import static io.airlift.slice.Slices.utf8Slice;

import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.storage.LogPaths;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import java.util.Optional;

/**
 * A set of (path, deletion vector) keys as 128-bit fingerprints, so that a commit of millions of files replays in a
 * few tens of bytes for each. Reading from several threads is safe once the writing is over.
 */
public final class FileKeys {
    private static final long FREE = 0;
    private static final long SECOND_SEED = 0x5ABE_11ED_F11E_5EEDL;

    /** Pairs of a path's hash and a hash of the whole key, placed by the first. */
    private long[] slots = new long[256];

    private int size;

    static long pathHash(String path) {
        return XxHash64.hash(utf8Slice(LogPaths.key(path))) | 1;
    }

    /** The same hash from a path's bytes, which nearly always are their own key. */
    public static long pathHash(Slice path) {
        return path.indexOfByte('%') < 0 && path.indexOfByte(':') < 0
                ? XxHash64.hash(path) | 1
                : pathHash(path.toStringUtf8());
    }

    private static long keyHash(String path, Optional<DeletionVectorDescriptor> vector) {
        return XxHash64.hash(
                SECOND_SEED,
                utf8Slice(LogPaths.key(path)
                        + '\0'
                        + vector.map(DeletionVectorDescriptor::uniqueId).orElse("")));
    }

    /** Returns whether the key is new. */
    public boolean add(String path, Optional<DeletionVectorDescriptor> vector) {
        return add(pathHash(path), keyHash(path, vector));
    }

    public boolean contains(String path, Optional<DeletionVectorDescriptor> vector) {
        return slots[find(pathHash(path), keyHash(path, vector))] != FREE;
    }

    void addAll(FileKeys other) {
        addPairs(other.slots);
    }

    boolean mayContain(long pathHash) {
        int slot = firstSlot(pathHash);
        while (slots[slot] != FREE && slots[slot] != pathHash) {
            slot = nextSlot(slot);
        }
        return slots[slot] != FREE;
    }

    private boolean add(long pathHash, long keyHash) {
        int slot = find(pathHash, keyHash);
        if (slots[slot] != FREE) {
            return false;
        }
        slots[slot] = pathHash;
        slots[slot + 1] = keyHash;
        size++;
        if (size > slots.length / 4) {
            long[] old = slots;
            slots = new long[Math.multiplyExact(old.length, 2)];
            size = 0;
            addPairs(old);
        }
        return true;
    }

    private void addPairs(long[] pairs) {
        for (int slot = 0; slot < pairs.length; slot += 2) {
            if (pairs[slot] != FREE) {
                add(pairs[slot], pairs[slot + 1]);
            }
        }
    }

    private int find(long pathHash, long keyHash) {
        int slot = firstSlot(pathHash);
        while (slots[slot] != FREE && (slots[slot] != pathHash || slots[slot + 1] != keyHash)) {
            slot = nextSlot(slot);
        }
        return slot;
    }

    private int firstSlot(long pathHash) {
        // Mixed with the size, or copying one set into a smaller one in slot order would pile up in one run.
        return (int) XxHash64.hash(slots.length, pathHash) & (slots.length - 2);
    }

    private int nextSlot(int slot) {
        return (slot + 2) & (slots.length - 2);
    }
}
