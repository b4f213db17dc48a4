package dev.sluice.plugin.write.refresh;

import static io.trino.sql.ExpressionFormatter.formatExpression;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.sluice.plugin.transaction.ViewRefresh.Part;
import dev.sluice.plugin.view.SqlNames;
import dev.sluice.plugin.view.ViewShape;
import dev.sluice.plugin.view.ViewShape.Kind;
import dev.sluice.plugin.view.ViewShape.Output;
import dev.sluice.plugin.view.ViewShape.Source;
import io.trino.spi.type.Type;
import io.trino.sql.ExpressionFormatter;
import io.trino.sql.SqlFormatter;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.Join;
import io.trino.sql.tree.JoinCriteria;
import io.trino.sql.tree.JoinOn;
import io.trino.sql.tree.JoinUsing;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.Table;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Pieces of SQL for a view's query over a part of one of its tables, and for the view's stored rows. */
record ChangedQuery(ViewShape shape, Source changed, String storage, boolean readsStored) {
    /** The query itself, with the storage's further columns. */
    static String whole(ViewShape shape) {
        return select(
                shape,
                named(shape.outputs(), ChangedQuery::value),
                from(shape.from(), _ -> ""),
                List.of(),
                shape.outputs());
    }

    /** @param outputs the first items are their values */
    String over(Part part, List<Output> outputs, List<String> items) {
        return select(
                shape, items, from(shape.from(), table -> isChanged(table) ? period(part) : ""), List.of(), outputs);
    }

    /** The query over the rows that join a relation. */
    String joinedTo(String relation, List<String> conditions) {
        return select(
                shape,
                Lists.transform(shape.outputs(), ChangedQuery::value),
                from(shape.from(), _ -> "") + " CROSS JOIN " + relation,
                conditions,
                shape.outputs());
    }

    String stored(List<String> items) {
        return "SELECT %s FROM %s%s".formatted(String.join(", ", items), storage, period(Part.STORED));
    }

    static String storedValue(Output output) {
        return cast(SqlNames.quote(output.name()), output.type());
    }

    static String value(Output output) {
        String argument =
                output.argument().map(ExpressionFormatter::formatExpression).orElse("*");
        return output.kind() == Kind.VALUE ? argument : "%s(%s)".formatted(output.kind(), argument);
    }

    static List<String> named(List<Output> outputs, Function<Output, String> value) {
        return outputs.stream()
                .map(output -> value.apply(output) + " AS " + SqlNames.quote(output.name()))
                .toList();
    }

    static String cast(String value, Type type) {
        return "CAST(%s AS %s)".formatted(value, type.getTypeId().getId());
    }

    /** A name for an output inside the generated query. */
    String alias(Output output) {
        return "c" + shape.outputs().indexOf(output);
    }

    private boolean isChanged(Table table) {
        return table.getName().equals(changed.table().getName());
    }

    private static String period(Part part) {
        return " FOR VERSION AS OF " + part.version();
    }

    private static String select(
            ViewShape shape, List<String> items, String from, List<String> conditions, List<Output> outputs) {
        String where = Stream.concat(
                        shape.filter().map(ExpressionFormatter::formatExpression).stream(), conditions.stream())
                .map(condition -> "(" + condition + ")")
                .collect(joining(" AND "));
        String keys = IntStream.range(0, outputs.size())
                .filter(index -> shape.grouped() && outputs.get(index).kind() == Kind.VALUE)
                .mapToObj(index -> Integer.toString(index + 1))
                .collect(joining(", "));
        return "SELECT " + String.join(", ", items) + " FROM " + from
                + (where.isEmpty() ? "" : " WHERE " + where)
                + (keys.isEmpty() ? "" : " GROUP BY " + keys);
    }

    private static String from(Relation relation, Function<Table, String> period) {
        return switch (relation) {
            case Table table -> SqlFormatter.formatName(table.getName()) + period.apply(table);
            case AliasedRelation aliased ->
                from(aliased.getRelation(), period) + " " + formatExpression(aliased.getAlias());
            case Join join ->
                "(%s %s JOIN %s%s)"
                        .formatted(
                                from(join.getLeft(), period),
                                join.getType() == Join.Type.IMPLICIT ? Join.Type.CROSS : join.getType(),
                                from(join.getRight(), period),
                                join.getCriteria().map(ChangedQuery::criteria).orElse(""));
            default -> throw new IllegalArgumentException("No shape has the relation " + relation);
        };
    }

    private static String criteria(JoinCriteria criteria) {
        return criteria instanceof JoinUsing using
                ? using.getColumns().stream()
                        .map(ExpressionFormatter::formatExpression)
                        .collect(joining(", ", " USING (", ")"))
                : " ON " + formatExpression(((JoinOn) criteria).getExpression());
    }
}
