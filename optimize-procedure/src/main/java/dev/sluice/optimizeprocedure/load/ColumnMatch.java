package dev.sluice.optimizeprocedure.load;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import dev.sluice.datafile.column.ColumnResolver;
import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.footer.Footer;
import dev.sluice.datafile.footer.SchemaMismatchException;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.text.Nearest;
import dev.sluice.optimizeprocedure.convert.FileSchemas;
import dev.sluice.optimizeprocedure.convert.Footers;
import dev.sluice.optimizeprocedure.convert.PartitionFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where the table's columns come from for one file. Columns are named by their position in the table.
 *
 * @param stored those that are read from the file
 * @param constants those with one value in all rows, spelt as a partition value, so that the empty text is NULL
 */
public record ColumnMatch(List<Integer> stored, Map<Integer, String> constants) {
    /**
     * Matches by name: first the file's own columns, then {@code column=value} folders anywhere on the way to it.
     *
     * @throws IllegalArgumentException or SchemaMismatchException if the file does not fit
     */
    public static ColumnMatch of(
            Footer footer, String location, TableSchema schema, boolean ignoreExtraColumns, TypeMapping types)
            throws IOException {
        DeltaStruct table = schema.struct();
        if (!ignoreExtraColumns) {
            FileSchemas.firstExtra(footer.schema(), table).ifPresent(extra -> {
                boolean isColumn = footer.schema().children().contains(extra);
                throw new IllegalArgumentException(
                        "the table has no column %s. Add it, or pass ignore_extra_columns => true%s"
                                .formatted(
                                        isColumn ? extra.name() : extra,
                                        isColumn
                                                ? Nearest.offer(
                                                        extra.name(), Lists.transform(table.fields(), DeltaField::name))
                                                : ""));
            });
        }
        ColumnResolver resolver = new ColumnResolver(footer, ColumnMappingMode.NONE, types);
        List<PartitionFolder> folders = PartitionFolder.along(location).reversed();
        List<Integer> stored = new ArrayList<>();
        Map<Integer, String> constants = new HashMap<>();
        boolean matched = false;
        for (int position = 0; position < table.fields().size(); position++) {
            DeltaField column = table.fields().get(position);
            Optional<FileField> field = footer.schema().child(column.name());
            Optional<PartitionFolder> folder = folders.stream()
                    .filter(candidate -> candidate.column().equalsIgnoreCase(column.name()))
                    .findFirst();
            matched |= field.isPresent();
            if (field.isPresent() && holdsValues(footer, resolver, field.get(), column)) {
                stored.add(position);
            } else if (field.isPresent()) {
                constants.put(position, "");
            } else if (folder.isPresent()) {
                constants.put(
                        position,
                        folder.get().valueAs(column.type(), schema.zone()).orElse(""));
            }
        }
        checkArgument(matched, "it has none of the table's columns");
        return new ColumnMatch(List.copyOf(stored), Map.copyOf(constants));
    }

    /** Arrow gives a column that has only nulls a type of its own, which stands for any. */
    private static boolean holdsValues(Footer footer, ColumnResolver resolver, FileField field, DeltaField column)
            throws IOException {
        try {
            resolver.read(ColumnRef.of(column, ColumnMappingMode.NONE));
            return true;
        } catch (SchemaMismatchException e) {
            if (Footers.isAllNull(footer, field)) {
                return false;
            }
            throw e;
        }
    }
}
