package dev.sluice.optimizeprocedure.source;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.datafile.column.ColumnResolver;
import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.footer.Footer;
import dev.sluice.datafile.footer.SchemaMismatchException;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.SchemaWidening;
import dev.sluice.optimizeprocedure.convert.FileSchemas;
import dev.sluice.optimizeprocedure.convert.Footers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What one Parquet file has for the table's columns, which are named by their positions.
 *
 * @param stored those that are read from the file
 * @param nulls those that the file has, but with nothing that can be read as they are
 * @param misfits the file's columns with something to rescue. One that is also stored has its extra fields after the table's
 */
public record ColumnMatch(List<Integer> stored, List<Integer> nulls, DeltaStruct misfits) {
    static final String NO_COLUMN_MATCHES = "it has none of the table's columns";

    /** @throws IllegalArgumentException or SchemaMismatchException if the file does not fit */
    static ColumnMatch of(Footer footer, DeltaStruct table, Source source) throws IOException {
        SourceRequest request = source.request();
        if (!request.ignoreExtraColumns() && !request.rescue()) {
            refuseExtra(footer, table);
        }
        Optional<DeltaStruct> own = request.rescue() ? Optional.of(FileSchemas.of(footer)) : Optional.empty();
        ColumnResolver resolver = new ColumnResolver(footer, ColumnMappingMode.NONE, source.types());
        List<Integer> stored = new ArrayList<>();
        List<Integer> nulls = new ArrayList<>();
        List<DeltaField> misfits = new ArrayList<>();
        for (int position = 0; position < table.fields().size(); position++) {
            DeltaField column = table.fields().get(position);
            Optional<FileField> field = footer.schema().child(column.name());
            if (field.isEmpty()) {
                continue;
            }
            Optional<DeltaField> asStored = own.flatMap(columns -> columns.field(column.name()));
            try {
                resolver.read(ColumnRef.of(column, ColumnMappingMode.NONE));
            } catch (SchemaMismatchException e) {
                // Arrow gives a column that has only nulls a type of its own, which stands for any.
                if (!Footers.isAllNull(footer, field.get())) {
                    misfits.add(asStored.orElseThrow(() -> e));
                }
                nulls.add(position);
                continue;
            }
            if (asStored.filter(other -> Misfit.mayOverflow(other.type(), column.type()))
                    .isPresent()) {
                misfits.add(asStored.get());
                nulls.add(position);
                continue;
            }
            stored.add(position);
            asStored.filter(_ -> !request.ignoreExtraColumns())
                    .map(other -> column.withType(
                            SchemaWidening.extended(column.type(), other.type(), UnaryOperator.identity())))
                    .filter(extended -> !extended.equals(column))
                    .ifPresent(misfits::add);
        }
        checkArgument(!stored.isEmpty() || !nulls.isEmpty(), NO_COLUMN_MATCHES);
        own.filter(_ -> !request.ignoreExtraColumns()).stream()
                .flatMap(columns -> columns.fields().stream())
                .filter(column -> table.field(column.name()).isEmpty())
                .forEach(misfits::add);
        return new ColumnMatch(List.copyOf(stored), List.copyOf(nulls), new DeltaStruct(misfits));
    }

    private static void refuseExtra(Footer footer, DeltaStruct table) {
        FileSchemas.firstExtra(footer.schema(), table).ifPresent(extra -> {
            boolean isColumn = footer.schema().children().contains(extra);
            throw new IllegalArgumentException(
                    "the table has no column %s. Add it with merge_schema => true, or pass ignore_extra_columns => true%s"
                            .formatted(
                                    isColumn ? extra.name() : extra, isColumn ? table.offerNearest(extra.name()) : ""));
        });
    }
}
