package dev.sluice.datafile.text.scan;

import dev.sluice.datafile.text.format.TextRequest;
import dev.sluice.datafile.text.sample.Sample;
import dev.sluice.datafile.text.source.TextReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;

/** How one file is laid out, as its head shows. */
public interface Layout {
    /** The file's dialect, as a {@link TextFormat} knows it. */
    String dialect();

    /** Whether {@link #findCut} can tell where records start. */
    boolean canBeCut();

    /**
     * Finds a place where a record surely starts, without knowing what came before. If the file is malformed the place
     * may be wrong, but then the range that ends there fails.
     *
     * @param bytes the file from some offset after the header to its end
     * @return a distance from that offset, from 1 to the window
     */
    OptionalLong findCut(InputStream bytes, long window) throws IOException;

    /** @param text what starts with a record */
    RowReader rows(TextReader text, TextRequest request, Misfits misfits) throws IOException;

    /** Shows the sample the records in about so many characters. */
    void sample(TextReader text, long characters, Sample sample) throws IOException;

    /** Reads a file's head, and leaves the text at its first record. */
    interface Finder {
        Layout find(TextReader text) throws IOException;
    }
}
