package dev.sluice.optimizeprocedure.source;

import com.google.common.collect.Lists;
import dev.sluice.datafile.text.TextFile;
import dev.sluice.datafile.text.format.TextFormat;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.optimizeprocedure.convert.Footers;
import dev.sluice.optimizeprocedure.convert.SourceFolder.Entry;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * Cuts files into parts, and checks each Parquet footer against the columns.
 *
 * @param columns those that the files may fill
 * @param text present if some file is text
 */
public record SourceCutter(Source source, DeltaStruct columns, Optional<TextFormat> text, long maxPartBytes) {
    private static final int FILES_PER_BATCH = 200;
    /** Text costs more to read than Parquet of its size. */
    private static final long MAX_TEXT_BYTES = 64 << 20;

    /** Gives each file's parts in the files' order, and the first before it has looked at the last. */
    public void cut(List<Entry> files, Parallel parallel, Consumer<List<SourcePart>> output) {
        for (List<Entry> batch : Lists.partition(files, FILES_PER_BATCH)) {
            parallel.map(batch, this::cut).forEach(output);
        }
    }

    /** How much work a part is, as a share of the largest. */
    public double share(SourcePart part) {
        return (double) part.length() / (part.text().isPresent() ? maxTextBytes() : maxPartBytes);
    }

    private long maxTextBytes() {
        return Math.min(maxPartBytes, MAX_TEXT_BYTES);
    }

    private List<SourcePart> cut(Entry file) {
        return source.asText(file).map(asText -> cutText(file, asText)).orElseGet(() -> cutParquet(file));
    }

    private List<SourcePart> cutText(Entry file, TextFile asText) {
        TextFormat format = text.orElseThrow();
        // Otherwise a stray file would count as loaded, with rows of nothing but NULL.
        if (source.request().ignoreExtraColumns()
                && asText.columnNames(format)
                        .filter(names -> !names.isEmpty()
                                && names.stream()
                                        .allMatch(name -> columns.field(name).isEmpty()))
                        .isPresent()) {
            throw Footers.misfit(source.folder().locate(file), ColumnMatch.NO_COLUMN_MATCHES);
        }
        return asText.ranges(source.request().text(), maxTextBytes()).stream()
                .map(range -> new SourcePart(
                        file,
                        range.start(),
                        range.length(),
                        Optional.empty(),
                        Optional.of(new SourcePart.Text(format, range))))
                .toList();
    }

    private List<SourcePart> cutParquet(Entry file) {
        SourcePart.Parquet parquet = source.inspect(
                file, footer -> new SourcePart.Parquet(footer.rowCount(), ColumnMatch.of(footer, columns, source)));
        long count = Math.ceilDiv(file.size(), maxPartBytes);
        long length = Math.ceilDiv(file.size(), count);
        return LongStream.range(0, count)
                .mapToObj(index -> new SourcePart(file, index * length, length, Optional.of(parquet), Optional.empty()))
                .toList();
    }
}
