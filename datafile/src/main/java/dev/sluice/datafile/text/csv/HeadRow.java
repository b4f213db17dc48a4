package dev.sluice.datafile.text.csv;

import java.util.List;

/**
 * A record at the head of a file that has some content.
 *
 * @param line where it starts, from 1
 * @param nextLine where the record after it starts, which for the last is beyond every line
 * @param afterGap whether an empty row comes right before it
 */
record HeadRow(List<String> cells, List<Boolean> quoted, long line, long nextLine, boolean afterGap) {
    int width() {
        return cells.size();
    }

    int filled() {
        return (int) cells.stream().filter(cell -> !cell.isBlank()).count();
    }

    /** Empty past the end of the row. */
    String cell(int column) {
        return column < cells.size() ? cells.get(column).strip() : "";
    }

    /** Apart from a byte-order mark. */
    boolean repeats(HeadRow other) {
        return CsvLayout.nameOf(cell(0)).equals(CsvLayout.nameOf(other.cell(0)))
                && cells.subList(1, width()).equals(other.cells.subList(1, other.width()));
    }

    boolean startsWithHash() {
        return cells.getFirst().startsWith("#");
    }
}
