package dev.sluice.datafile.text.csv;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.datafile.text.format.BadTextException;
import dev.sluice.datafile.text.format.TextLimits;
import dev.sluice.datafile.text.source.TextReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The first records of a file, as one dialect reads them.
 *
 * @param width the most common number of fields above one, or else one
 * @param share the part of the rows that have that width
 * @param malformed whether a record that breaks the rules ended the reading
 */
record CsvHead(CsvDialect dialect, List<HeadRow> rows, int width, double share, boolean malformed) {
    private static final List<String> SEPARATORS = List.of(",", ";", "\t", "|");
    private static final int MAX_ROWS = 100;
    private static final int FIRST_CHARACTERS = 32 << 10;
    private static final int ENOUGH_ROWS = 10;

    /** Looks ahead in the text, further if its records are long. */
    static CsvHead read(TextReader text, Optional<String> separator) throws IOException {
        for (int size = FIRST_CHARACTERS; ; size = Math.min(8 * size, 2 * TextLimits.MAX_RECORD_SIZE)) {
            String start = text.peek(size);
            boolean whole = start.length() < size;
            List<CsvHead> heads = separator.map(List::of).orElse(SEPARATORS).stream()
                    .map(candidate -> parse(start, whole, candidate))
                    .toList();
            int rows = heads.stream().mapToInt(head -> head.rows.size()).max().orElseThrow();
            boolean stuck = heads.stream().allMatch(CsvHead::malformed);
            boolean last = size == 2 * TextLimits.MAX_RECORD_SIZE;
            if (whole || stuck || last || rows >= ENOUGH_ROWS) {
                return choose(heads, text.linesTaken());
            }
        }
    }

    private static CsvHead choose(List<CsvHead> heads, long linesBefore) {
        List<CsvHead> ranked = heads.stream()
                .filter(head -> head.width > 1
                        && (head.share >= 0.5 || head.rows.getFirst().width() == head.width))
                .sorted(Comparator.comparingDouble(CsvHead::share)
                        .thenComparing(head -> !head.malformed)
                        .reversed())
                .toList();
        if (ranked.isEmpty()) {
            // One column, or rows that all differ from the header. A first record that one separator cannot read is at
            // fault.
            return heads.stream()
                    .max(Comparator.comparingInt(head -> head.rows.isEmpty()
                            ? (head.malformed ? Integer.MAX_VALUE : 0)
                            : head.rows.getFirst().width()))
                    .orElseThrow();
        }
        CsvHead best = ranked.getFirst();
        List<CsvHead> tied = ranked.stream()
                .filter(head -> head.share == best.share && head.malformed == best.malformed)
                .toList();
        if (tied.size() == 1) {
            return best;
        }
        // Values seldom hold a tab.
        return tied.stream()
                .filter(head -> head.dialect.separator().equals("\t"))
                .findAny()
                .orElseThrow(() -> new BadTextException(
                        "its separator is ambiguous, since the rows from line %s on fit several. Set %s"
                                .formatted(
                                        linesBefore + best.rows.getFirst().line(),
                                        tied.stream()
                                                .map(head -> "separator => '%s'".formatted(head.dialect.separator()))
                                                .collect(joining(" or ")))));
    }

    private static CsvHead parse(String text, boolean whole, String separator) {
        CsvHead tight = parse(text, whole, new CsvDialect(separator, false));
        if (separator.isBlank()
                || tight.rows.stream().allMatch(row -> row.width() == 1)
                || !tight.rows.stream().allMatch(CsvHead::startsPadded)) {
            return tight;
        }
        CsvHead padded = parse(text, whole, new CsvDialect(separator, true));
        // A row that seems to lack a space may have been cut inside a quoted field.
        boolean everywhere = tight.rows.stream()
                .filter(row -> row.cells().stream().noneMatch(cell -> cell.startsWith(" \"")))
                .allMatch(row -> IntStream.range(1, row.width()).allMatch(column -> isPadded(row, column)));
        boolean shown = tight.rows.stream()
                .anyMatch(row -> IntStream.range(1, row.width())
                        .anyMatch(column -> !row.quoted().get(column)
                                && row.cells().get(column).startsWith(" ")));
        return everywhere && shown ? padded : tight;
    }

    private static boolean startsPadded(HeadRow row) {
        return row.width() == 1 || row.cells().getFirst().startsWith(" \"") || isPadded(row, 1);
    }

    private static boolean isPadded(HeadRow row, int column) {
        return row.quoted().get(column)
                || row.cells().get(column).isEmpty()
                || row.cells().get(column).startsWith(" ");
    }

    private static CsvHead parse(String text, boolean whole, CsvDialect dialect) {
        CsvRecords records = new CsvRecords(new StringReader(text), dialect);
        List<HeadRow> rows = new ArrayList<>();
        boolean malformed = false;
        boolean gap = false;
        try {
            boolean more = records.next();
            while (more && rows.size() < MAX_ROWS) {
                if (records.isBlankFrom(0)) {
                    gap = true;
                    more = records.next();
                    continue;
                }
                List<String> cells = IntStream.range(0, records.count())
                        .mapToObj(records::string)
                        .toList();
                List<Boolean> quoted = IntStream.range(0, records.count())
                        .mapToObj(records::isQuoted)
                        .toList();
                long line = records.line();
                try {
                    more = records.next();
                } catch (BadTextException e) {
                    rows.add(new HeadRow(cells, quoted, line, records.line(), gap));
                    throw e;
                }
                // The last record may be cut short.
                if (more || whole) {
                    rows.add(new HeadRow(cells, quoted, line, more ? records.line() : Long.MAX_VALUE, gap));
                }
                gap = false;
            }
        } catch (BadTextException e) {
            malformed = whole || !requireNonNull(e.getMessage()).startsWith("Unclosed");
        }
        return of(dialect, rows, malformed);
    }

    private static CsvHead of(CsvDialect dialect, List<HeadRow> rows, boolean malformed) {
        List<HeadRow> plain = rows.stream().filter(row -> !row.startsWithHash()).toList();
        List<HeadRow> counted = plain.isEmpty() ? rows : plain;
        Map<Integer, Long> counts = counted.stream()
                .filter(row -> row.width() > 1)
                .collect(Collectors.groupingBy(HeadRow::width, LinkedHashMap::new, Collectors.counting()));
        return counts.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(usual -> new CsvHead(
                        dialect, rows, usual.getKey(), usual.getValue() / (double) counted.size(), malformed))
                .orElse(new CsvHead(dialect, rows, 1, 1, malformed));
    }
}
