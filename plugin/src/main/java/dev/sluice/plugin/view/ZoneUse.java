package dev.sluice.plugin.view;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableSet;
import io.trino.sql.tree.AliasedRelation;
import io.trino.sql.tree.AtLocal;
import io.trino.sql.tree.AtTimeZone;
import io.trino.sql.tree.CallArgument;
import io.trino.sql.tree.Cast;
import io.trino.sql.tree.CurrentDate;
import io.trino.sql.tree.CurrentTime;
import io.trino.sql.tree.CurrentTimestamp;
import io.trino.sql.tree.DateTimeDataType;
import io.trino.sql.tree.DereferenceExpression;
import io.trino.sql.tree.Extract;
import io.trino.sql.tree.Format;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.GenericDataType;
import io.trino.sql.tree.GenericLiteral;
import io.trino.sql.tree.GroupingElement;
import io.trino.sql.tree.Identifier;
import io.trino.sql.tree.IsNullPredicate;
import io.trino.sql.tree.LocalTime;
import io.trino.sql.tree.LocalTimestamp;
import io.trino.sql.tree.Node;
import io.trino.sql.tree.Predicated;
import io.trino.sql.tree.Query;
import io.trino.sql.tree.QueryPeriod;
import io.trino.sql.tree.QuerySpecification;
import io.trino.sql.tree.SingleColumn;
import io.trino.sql.tree.SortItem;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Whether a query's rows may depend on the session's time zone. Trino uses that zone wherever a time with a
 * zone meets one without, so every use of a zone counts unless it is known to be harmless.
 *
 * @param zonedColumns the names of the sources' columns that hold times with a zone
 * @param isPlain whether what the query selects goes straight into the view
 */
public record ZoneUse(Set<String> zonedColumns, boolean isPlain) {
    private static final Pattern OF_THE_SESSION = Pattern.compile(
            "now|.*timezone.*|.*unixtime.*|from_iso8601_timestamp.*|date_format|date_parse|format_datetime|parse_datetime|to_char|to_date|to_timestamp");
    /** These give the same in any session, and no zone is left in the result. */
    private static final Pattern ENDS_ZONE = Pattern.compile(
            "count|approx_distinct|date|year|quarter|month|week|day|hour|minute|second|(day|week|year)_of_\\w+|dow|doy|yow");

    private static final ImmutableSet<String> KEEPS_ZONE = ImmutableSet.of("date_trunc", "min", "max");
    private static final Pattern LOCAL_LITERAL = Pattern.compile("([-+]?\\d+-\\d+-\\d+)? ?[\\d:.]*");

    /** @param queries the view's own, and those of the views that it reads */
    public static boolean matters(List<QueryText> queries, Set<String> zonedColumns) {
        return queries.stream().anyMatch(text -> {
            boolean isPlain = queries.size() == 1
                    && text.query().getQueryBody() instanceof QuerySpecification
                    && QueryText.nodes(text.query()).skip(1).noneMatch(ZoneUse::passesColumnsOn);
            return (!isPlain && text.words().isEmpty() && !zonedColumns.isEmpty())
                    || new ZoneUse(zonedColumns, isPlain).mattersIn(text.query(), false);
        });
    }

    private static boolean passesColumnsOn(Node node) {
        return node instanceof Query || (node instanceof AliasedRelation aliased && QueryText.renamesColumns(aliased));
    }

    /** @param isHarmless whether this node's value may have a zone */
    private boolean mattersIn(Node node, boolean isHarmless) {
        return switch (node) {
            case Identifier name -> !isHarmless && zonedColumns.contains(QueryText.lowerCase(name));
            case AtTimeZone _,
                    AtLocal _,
                    CurrentDate _,
                    CurrentTime _,
                    CurrentTimestamp _,
                    LocalTime _,
                    LocalTimestamp _ -> true;
            case QueryPeriod period when period.getRangeType() == QueryPeriod.RangeType.TIMESTAMP -> true;
            case DateTimeDataType type -> type.isWithTimeZone();
            case GenericLiteral literal ->
                literal.getType().toLowerCase(ENGLISH).startsWith("time")
                        && !LOCAL_LITERAL.matcher(literal.getValue()).matches();
            case Format format when LocaleUse.converts(format) -> true;
            case FunctionCall call -> {
                String name = call.getName().getSuffix();
                yield OF_THE_SESSION.matcher(name).matches()
                        || mattersBelow(
                                call, ENDS_ZONE.matcher(name).matches() || (isHarmless && KEEPS_ZONE.contains(name)));
            }
            case Cast cast ->
                mattersBelow(
                        cast,
                        cast.getType() instanceof GenericDataType type
                                && QueryText.lowerCase(type.getName()).equals("date"));
            case Predicated test -> mattersBelow(test, test.getPredicate() instanceof IsNullPredicate);
            case Extract _ -> mattersBelow(node, true);
            case SingleColumn _, GroupingElement _, SortItem _ -> mattersBelow(node, isPlain);
            case DereferenceExpression _, CallArgument _ -> mattersBelow(node, isHarmless);
            default -> mattersBelow(node, false);
        };
    }

    private boolean mattersBelow(Node node, boolean isHarmless) {
        return QueryText.children(node).stream().anyMatch(child -> mattersIn(child, isHarmless));
    }
}
