package dev.sluice.datafile.sort;

import dev.sluice.log.schema.TableSchema;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** Reads and checks the list of columns that a user gave for a property or an argument. */
public record OrderColumns(TableSchema schema, String setting, ErrorCodeSupplier errorCode) {
    /** Terms as in {@code ORDER BY}. */
    public List<OrderColumn> withDirections(List<?> terms) {
        return read(terms, OrderColumn::parse);
    }

    /** Plain names of columns that the data files hold. */
    public List<OrderColumn> dimensions(List<?> names, int most) {
        if (names.size() > most) {
            throw invalid("names %s columns, and takes at most %s".formatted(names.size(), most));
        }
        List<OrderColumn> columns = read(names, OrderColumn::named);
        for (OrderColumn column : columns) {
            if (column.isPartitionColumn(schema)) {
                throw invalid("names %s, which is a partition column".formatted(column.name(schema)));
            }
        }
        return columns;
    }

    private List<OrderColumn> read(List<?> texts, BiFunction<String, TableSchema, Optional<OrderColumn>> parser) {
        Map<List<String>, OrderColumn> columns = new LinkedHashMap<>();
        for (Object text : texts) {
            if (text == null) {
                throw invalid("contains NULL");
            }
            OrderColumn column = parser.apply((String) text, schema)
                    .orElseThrow(() -> invalid("names '%s', which is not a column of the table%s"
                            .formatted(text, nearest((String) text))));
            if (!column.canOrder(schema)) {
                throw invalid("names %s, but maps and variants have no order".formatted(column.name(schema)));
            }
            if (columns.put(column.physicalPath(), column) != null) {
                throw invalid("names %s twice".formatted(column.name(schema)));
            }
        }
        return List.copyOf(columns.values());
    }

    private String nearest(String term) {
        return schema.struct().offerNearest(term.replaceFirst("(?i) +(ASC|DESC|NULLS)\\b.*", ""));
    }

    public TrinoException invalid(String reason) {
        return new TrinoException(errorCode, setting + " " + reason);
    }
}
