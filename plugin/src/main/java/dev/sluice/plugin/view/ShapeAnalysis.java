package dev.sluice.plugin.view;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.sql.ExpressionFormatter.formatExpression;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Enums;
import dev.sluice.plugin.view.ViewShape.Kind;
import dev.sluice.plugin.view.ViewShape.Output;
import dev.sluice.plugin.view.ViewShape.Source;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Type;
import io.trino.sql.ExpressionFormatter;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.AllColumns;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.GroupBy;
import io.trino.sql.tree.GroupingElement;
import io.trino.sql.tree.GroupingOperation;
import io.trino.sql.tree.GroupingSets;
import io.trino.sql.tree.Join;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.NaturalJoin;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.Relation;
import io.trino.sql.tree.SelectItem;
import io.trino.sql.tree.SingleColumn;
import io.trino.sql.tree.Table;
import io.trino.sql.tree.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Works out the {@link ViewShape} of a query that Trino has accepted. */
final class ShapeAnalysis {
    private static final String STATE_PREFIX = "_sluice_state_";

    private final QueryText text;
    private final String catalog;
    private final BuiltInFunctions functions;
    private final Function<SchemaTableName, Optional<Map<String, Type>>> tables;
    private final List<Source> sources = new ArrayList<>();
    private final List<Output> outputs = new ArrayList<>();

    /** @param tables gives the columns of a Delta table, and nothing for any other name */
    ShapeAnalysis(
            QueryText text,
            String catalog,
            BuiltInFunctions functions,
            Function<SchemaTableName, Optional<Map<String, Type>>> tables) {
        this.text = text;
        this.catalog = catalog;
        this.functions = functions;
        this.tables = tables;
    }

    /** @throws NoShapeException if it has none */
    ViewShape analyze(List<ColumnMetadata> columns) {
        text.untracked(catalog, functions).ifPresent(reason -> refuseIf(true, reason));
        Query query = text.query();
        refuseIf(query.getWith().isPresent(), "the query has WITH");
        if (!(query.getQueryBody() instanceof QuerySpecification select)
                || select.getFrom().isEmpty()) {
            throw new NoShapeException("the query is not one SELECT from tables");
        }
        refuseIf(select.getSelect().isDistinct(), "the query has DISTINCT");
        refuseIf(select.getHaving().isPresent(), "the query has HAVING");
        refuseIf(
                Stream.of(query.getLimit(), query.getOffset(), select.getLimit(), select.getOffset())
                        .anyMatch(Optional::isPresent),
                "the query has LIMIT or OFFSET");
        QueryText.nodes(select).forEach(node -> {
            refuseIf(node instanceof Query, "the query has a subquery");
            refuseIf(node instanceof Window, "the query has a window function");
            refuseIf(node instanceof GroupingSets || node instanceof GroupingOperation, "the query has grouping sets");
        });
        Relation from = select.getFrom().orElseThrow();
        addSources(from, true);
        boolean grouped = select.getGroupBy().isPresent() || hasAggregate(select);
        addOutputs(select.getSelect().getSelectItems(), columns);
        ViewShape growing = new ViewShape(sources, from, select.getWhere(), grouped, outputs);
        if (grouped) {
            checkKeys(growing, select.getGroupBy());
            addState(growing);
        }
        return new ViewShape(List.copyOf(sources), from, select.getWhere(), grouped, List.copyOf(outputs));
    }

    private void addSources(Relation relation, boolean preserved) {
        switch (relation) {
            case Table table -> addSource(table, table.getName().getSuffix(), preserved);
            case AliasedRelation aliased
            when aliased.getRelation() instanceof Table table && !QueryText.renamesColumns(aliased) ->
                addSource(table, QueryText.lowerCase(aliased.getAlias()), preserved);
            case Join join
            when !(join.getCriteria().orElse(null) instanceof NaturalJoin) -> {
                Join.Type type = join.getType();
                addSources(join.getLeft(), preserved && type != Join.Type.RIGHT && type != Join.Type.FULL);
                addSources(join.getRight(), preserved && type != Join.Type.LEFT && type != Join.Type.FULL);
            }
            default -> throw new NoShapeException("the query reads something other than tables and their joins");
        }
    }

    private void addSource(Table table, String alias, boolean preserved) {
        refuseIf(table.getQueryPeriod().isPresent(), "the query reads a past version");
        SchemaTableName name = text.resolve(table, catalog).orElseThrow();
        sources.add(new Source(
                name,
                table,
                alias,
                preserved,
                tables.apply(name).orElseThrow(() -> new NoShapeException(name + " is not a plain Delta table"))));
    }

    private void addOutputs(List<SelectItem> items, List<ColumnMetadata> columns) {
        long stars = items.stream().filter(AllColumns.class::isInstance).count();
        refuseIf(stars > 1, "the query has more than one *");
        for (SelectItem item : items) {
            if (item instanceof AllColumns star) {
                refuseIf(!star.getAliases().isEmpty(), "the query renames the columns of a *");
                String prefix = star.getTarget()
                        .map(target -> formatExpression(target) + ".")
                        .orElse("");
                for (int left = columns.size() - items.size(); left >= 0; left--) {
                    ColumnMetadata column = columns.get(outputs.size());
                    outputs.add(output(column, QueryText.expression(prefix + SqlNames.quote(column.getName()))));
                }
            } else {
                outputs.add(output(columns.get(outputs.size()), ((SingleColumn) item).getExpression()));
            }
        }
    }

    private Output output(ColumnMetadata column, Expression value) {
        if (!hasAggregate(value)) {
            return new Output(column.getName(), column.getType(), Kind.VALUE, Optional.of(value));
        }
        if (!(value instanceof FunctionCall call)
                || !functions.isAggregate(call.getName().toString())) {
            throw new NoShapeException("the column %s is computed from an aggregate".formatted(column.getName()));
        }
        Optional<Kind> kind = Enums.getIfPresent(
                        Kind.class, call.getName().toString().toUpperCase(ENGLISH))
                .toJavaUtil();
        refuseIf(
                kind.isEmpty() || call.isDistinct() || call.getArguments().size() > 1,
                "the column %s is not a plain count, sum, min, max or avg".formatted(column.getName()));
        Type type = column.getType();
        refuseIf(
                (kind.get() == Kind.SUM || kind.get() == Kind.AVG)
                        && !(ViewShape.isInteger(type) || ViewShape.isFloating(type) || type instanceof DecimalType),
                "the column %s adds up values of the type %s".formatted(column.getName(), type.getDisplayName()));
        Optional<Expression> argument = call.argumentValues().stream().findFirst();
        Optional<Expression> filtered = call.getFilter()
                .map(filter -> QueryText.expression("IF(%s, %s)"
                        .formatted(
                                formatExpression(filter),
                                argument.map(ExpressionFormatter::formatExpression)
                                        .orElse("1"))));
        return new Output(column.getName(), type, kind.get(), filtered.or(() -> argument));
    }

    /** Any other column that is no aggregate follows from the keys, so it may count as one. */
    private void checkKeys(ViewShape shape, Optional<GroupBy> groupBy) {
        List<GroupingElement> elements =
                groupBy.map(GroupBy::getGroupingElements).orElse(List.of());
        List<Expression> keys = elements.stream()
                .flatMap(element -> element.getExpressions().stream())
                .toList();
        for (Expression key : keys) {
            refuseIf(
                    !(key instanceof LongLiteral)
                            && shape.keys().stream()
                                    .noneMatch(output ->
                                            shape.isSame(key, output.argument().orElseThrow())),
                    "the query groups by %s without selecting it".formatted(formatExpression(key)));
        }
        refuseIf(
                !shape.keys().isEmpty() && keys.isEmpty(),
                "the query selects more than aggregates without naming its groups");
        refuseIf(
                !shape.keys().stream().allMatch(key -> key.type().isComparable()),
                "the query selects a value that cannot be grouped by");
    }

    private void addState(ViewShape shape) {
        require(shape, Kind.COUNT, Optional.empty(), BIGINT);
        for (Output output : List.copyOf(outputs)) {
            if (ViewShape.isDerived(output)) {
                require(shape, Kind.SUM, Optional.of(shape.addend(output)), shape.sumType(output));
            }
            if (output.kind() == Kind.AVG || (output.kind() == Kind.SUM && !ViewShape.isFloating(output.type()))) {
                require(shape, Kind.COUNT, output.argument(), BIGINT);
            }
        }
    }

    private void require(ViewShape shape, Kind kind, Optional<Expression> argument, Type type) {
        if (shape.find(kind, argument).isEmpty()) {
            String name = STATE_PREFIX + outputs.size();
            refuseIf(
                    outputs.stream().anyMatch(output -> output.name().equals(name)),
                    "the query has a column named " + name);
            outputs.add(new Output(name, type, kind, argument));
        }
    }

    private boolean hasAggregate(Node root) {
        return QueryText.nodes(root)
                .anyMatch(node -> node instanceof FunctionCall call
                        && functions.isAggregate(call.getName().toString()));
    }

    private static void refuseIf(boolean condition, String reason) {
        if (condition) {
            throw new NoShapeException(reason);
        }
    }
}
