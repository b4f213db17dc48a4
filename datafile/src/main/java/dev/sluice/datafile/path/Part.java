package dev.sluice.datafile.path;

import com.google.common.collect.ImmutableList;
import dev.sluice.datafile.column.ColumnRead;
import dev.sluice.datafile.column.Conversion;
import dev.sluice.datafile.footer.FileField;
import io.trino.parquet.Field;
import io.trino.parquet.GroupField;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.reader.ParquetReader;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A leaf or a group of a stored variant, as Trino's reader gives it.
 *
 * @param route from the file's column down to it
 */
record Part(List<FileField> route, Field field) {
    static List<FileField> below(List<FileField> route, FileField child) {
        return ImmutableList.<FileField>builder().addAll(route).add(child).build();
    }

    FileField node() {
        return route.getLast();
    }

    boolean contains(Part other) {
        return route.size() <= other.route.size() && other.route.get(route.size() - 1) == node();
    }

    /** Gives one position for each row of the file. */
    ColumnRead read() {
        ColumnRead read = new ColumnRead(field, Conversion.NONE);
        for (FileField parent : route.subList(0, route.size() - 1).reversed()) {
            Field row = parent.asRow(List.of(read.field()));
            // Only a parent that can be null has rows that its child lacks.
            if (!row.isRequired()) {
                read = new ColumnRead(row, Conversion.toField(0).then(read.conversion()));
            }
        }
        return read;
    }

    /** From this part's block to that of one which it contains. */
    Conversion descendTo(Part inner) {
        int leaf = leaves(inner.field).getFirst();
        Conversion descent = Conversion.NONE;
        Field group = field;
        for (int depth = route.size(); depth < inner.route.size(); depth++) {
            List<Field> children = ((GroupField) group)
                    .getChildren().stream().flatMap(Optional::stream).toList();
            int index = IntStream.range(0, children.size())
                    .filter(child -> leaves(children.get(child)).contains(leaf))
                    .findFirst()
                    .orElseThrow();
            descent = descent.then(Conversion.toField(index));
            group = children.get(index);
        }
        return descent;
    }

    private static List<Integer> leaves(Field field) {
        return ParquetReader.getPrimitiveFields(List.of(field)).stream()
                .map(PrimitiveField::getId)
                .toList();
    }
}
