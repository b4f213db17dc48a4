package dev.sluice.cache.disk;

import io.airlift.slice.Slice;
import java.io.IOException;

/** Makes and checks the tags of an entry's frames. A tag also binds its frame to its place in that very entry. */
interface Seal {
    /** Tells apart the folders of different seals and keys. */
    String name();

    int tagBytes();

    Frames of(EntryName entry) throws IOException;

    interface Frames {
        /** Fills the tag, and returns the frame as it is stored, which has the same length. */
        Slice seal(int index, Slice frame, Slice tag) throws IOException;

        /** Turns a stored frame back in place, and returns whether it is intact. */
        boolean open(int index, Slice frame, Slice tag) throws IOException;
    }
}
