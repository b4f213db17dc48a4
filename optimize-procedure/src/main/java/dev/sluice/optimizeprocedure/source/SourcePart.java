package dev.sluice.optimizeprocedure.source;

import dev.sluice.datafile.text.format.TextFormat;
import dev.sluice.datafile.text.format.TextRange;
import dev.sluice.optimizeprocedure.convert.SourceFolder;
import java.util.Optional;

/** A range of a file's bytes, which is either Parquet or text. The parts of a file cover each of its bytes once. */
public record SourcePart(
        SourceFolder.Entry file, long start, long length, Optional<Parquet> parquet, Optional<Text> text) {
    /** @param rowCount of the whole file */
    public record Parquet(long rowCount, ColumnMatch match) {}

    public record Text(TextFormat format, TextRange range) {}
}
