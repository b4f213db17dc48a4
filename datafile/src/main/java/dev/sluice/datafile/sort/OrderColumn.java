package dev.sluice.datafile.sort;

import static com.google.common.base.Verify.verify;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.log.schema.ColumnNames;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.FieldPath;
import dev.sluice.log.schema.TableSchema;
import io.trino.spi.connector.SortOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A column, or a field reached through rows, by which a table's rows are ordered. A rename does not affect it. */
public record OrderColumn(List<String> physicalPath, SortOrder order) {
    private static final Pattern WITH_DIRECTION =
            Pattern.compile("(?is)(.*?)(?:\\s+(ASC|DESC))?(?:\\s+NULLS\\s+(FIRST|LAST))?");

    public OrderColumn {
        physicalPath = ImmutableList.copyOf(physicalPath);
    }

    public static OrderColumn ascending(List<String> physicalPath) {
        return new OrderColumn(physicalPath, SortOrder.ASC_NULLS_LAST);
    }

    /** Reads a term as in {@code ORDER BY}, such as {@code a.b DESC NULLS FIRST}. Empty if it names no column. */
    static Optional<OrderColumn> parse(String text, TableSchema schema) {
        Matcher term = WITH_DIRECTION.matcher(text.strip());
        verify(term.matches());
        boolean nullsFirst = "FIRST".equalsIgnoreCase(term.group(3));
        SortOrder order = "DESC".equalsIgnoreCase(term.group(2))
                ? (nullsFirst ? SortOrder.DESC_NULLS_FIRST : SortOrder.DESC_NULLS_LAST)
                : (nullsFirst ? SortOrder.ASC_NULLS_FIRST : SortOrder.ASC_NULLS_LAST);
        return named(text, schema)
                .or(() -> named(term.group(1), schema).map(column -> new OrderColumn(column.physicalPath, order)));
    }

    /** A column's name as it is, or else names parted by dots, each of which may be quoted. */
    public static Optional<OrderColumn> named(String text, TableSchema schema) {
        List<List<String>> parsed = ColumnNames.parse(text.contains("`") ? text : text.replace('"', '`'));
        return Stream.concat(Stream.of(List.of(text)), parsed.size() == 1 ? parsed.stream() : Stream.empty())
                .map(names -> ascending(new FieldPath(names).physicalNames(schema.struct(), schema.mappingMode())))
                .filter(column -> column.find(schema).isPresent())
                .findFirst();
    }

    /** Empty if the table no longer has it. */
    public Optional<ColumnRef> find(TableSchema schema) {
        return indexes(schema).map(indexes -> {
            ColumnRef column = schema.ref(schema.struct().fields().get(indexes.getFirst()));
            for (int index : indexes.subList(1, indexes.size())) {
                column = column.field(index, schema.mappingMode());
            }
            return column;
        });
    }

    /** For pages that start with the table's columns. */
    public SortKey key(TableSchema schema) {
        return new SortKey(indexes(schema).orElseThrow(), order);
    }

    /** As users see it, in a form that {@link #named} reads. */
    public String name(TableSchema schema) {
        List<String> names = find(schema).orElseThrow().path().stream()
                .map(field -> field.name().toLowerCase(ENGLISH))
                .toList();
        if (names.size() == 1) {
            return names.getFirst();
        }
        String path = ColumnNames.format(List.of(names));
        // A column that has this very name would be meant, unless the parts are quoted.
        return schema.struct().field(path).isEmpty()
                ? path
                : names.stream()
                        .map(name -> "`" + name.replace("`", "``") + "`")
                        .collect(joining("."));
    }

    public String term(TableSchema schema) {
        return name(schema) + (order.isAscending() ? "" : " DESC") + (order.isNullsFirst() ? " NULLS FIRST" : "");
    }

    public boolean isPartitionColumn(TableSchema schema) {
        return schema.isPartitionColumn(
                schema.struct().fields().get(key(schema).path().getFirst()));
    }

    /** Whether the table has it, with a type whose values have an order. */
    public boolean canOrder(TableSchema schema) {
        return find(schema).filter(column -> column.type().isOrdered()).isPresent();
    }

    private Optional<List<Integer>> indexes(TableSchema schema) {
        List<Integer> indexes = new ArrayList<>();
        DeltaType type = schema.struct();
        for (String name : physicalPath) {
            List<DeltaField> fields = type instanceof DeltaStruct struct ? struct.fields() : List.of();
            int index = Iterables.indexOf(
                    fields, field -> field.physicalName(schema.mappingMode()).equalsIgnoreCase(name));
            if (index < 0) {
                return Optional.empty();
            }
            indexes.add(index);
            type = fields.get(index).type();
        }
        return indexes.isEmpty() ? Optional.empty() : Optional.of(indexes);
    }
}
