package dev.sluice.datafile.text.format;

import java.util.List;

/** The columns that a sample of files showed, and what a worker must know to read the files alike. */
public record TextSchema(List<TextColumn> columns, TextFormat format) {
    public TextSchema {
        columns = List.copyOf(columns);
    }
}
