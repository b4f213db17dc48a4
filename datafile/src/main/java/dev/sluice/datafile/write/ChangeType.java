package dev.sluice.datafile.write;

import static io.airlift.slice.Slices.utf8Slice;
import static java.util.Locale.ENGLISH;

import io.airlift.slice.Slice;

/** What a row of a change file says has happened. */
public enum ChangeType {
    INSERT,
    DELETE,
    UPDATE_PREIMAGE,
    UPDATE_POSTIMAGE;

    private final String text = name().toLowerCase(ENGLISH);

    public Slice text() {
        return utf8Slice(text);
    }
}
