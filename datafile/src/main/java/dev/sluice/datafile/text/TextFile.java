package dev.sluice.datafile.text;

import dev.sluice.datafile.text.csv.CsvLayout;
import dev.sluice.datafile.text.format.TextFormat;
import dev.sluice.datafile.text.format.TextKind;
import dev.sluice.datafile.text.format.TextOptions;
import dev.sluice.datafile.text.format.TextRange;
import dev.sluice.datafile.text.format.TextRequest;
import dev.sluice.datafile.text.json.JsonLayout;
import dev.sluice.datafile.text.sample.Sample;
import dev.sluice.datafile.text.scan.Layout;
import dev.sluice.datafile.text.scan.TextPageSource;
import dev.sluice.datafile.text.source.TextReader;
import dev.sluice.datafile.text.source.TextSource;
import dev.sluice.log.error.Failures;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** A CSV or JSON file. Its name tells whether it is compressed. */
public record TextFile(TrinoInputFile file, TextKind kind) {
    private static final int HEAD_CHARACTERS = 64 << 10;

    /** Shares that can be read side by side and together cover every byte. It asks the store for nothing but the length. */
    public List<TextRange> ranges(TextOptions options, long targetBytes) {
        long length = Failures.ask("read", file.location(), file::length);
        long count = new TextSource(file, options).canBeCut() ? Math.max(1, Math.ceilDiv(length, targetBytes)) : 1;
        long stride = Math.max(1, Math.ceilDiv(length, count));
        return LongStream.iterate(0, start -> start == 0 || start < length, start -> start + stride)
                .mapToObj(start -> new TextRange(start, Math.min(stride, length - start), stride))
                .toList();
    }

    /** The columns of a CSV file, or the keys of a JSON file's first records. Only a file without bytes has no list. */
    public Optional<List<String>> columnNames(TextFormat format) {
        return read(new TextSource(file, format.options()), text -> {
            Layout layout = layout(text, format, true);
            if (layout instanceof CsvLayout csv) {
                return csv.names();
            }
            Sample sample = new Sample(format.options());
            layout.sample(text, HEAD_CHARACTERS, sample);
            return sample.columnNames();
        });
    }

    public ConnectorPageSource open(TextFormat format, TextRange range, TextRequest request, MemoryContext memory) {
        return new TextPageSource(
                new TextSource(file, format.options()),
                text -> layout(text, format, request.rescue()),
                range,
                request,
                memory);
    }

    Layout layout(TextReader text, TextFormat format, boolean rescue) throws IOException {
        return kind == TextKind.CSV ? CsvLayout.find(text, format, rescue) : JsonLayout.find(text, format, rescue);
    }

    interface Reading<T> {
        T from(TextReader text) throws IOException;
    }

    /** Reads from the start of the file, unless that has no bytes. */
    static <T> Optional<T> read(TextSource source, Reading<T> reading) {
        TextReader opened = null;
        try {
            if (source.length() == 0) {
                return Optional.empty();
            }
            try (TextReader text = source.text(0, source.length())) {
                opened = text;
                return Optional.of(reading.from(text));
            }
        } catch (IOException | RuntimeException e) {
            throw source.failure(e, opened);
        }
    }
}
