package dev.sluice.plugin.view;

import com.google.common.collect.ImmutableSet;
import io.trino.sql.tree.Format;
import io.trino.sql.tree.FunctionCall;
import io.trino.sql.tree.StringLiteral;

/** Whether a query's rows may depend on the session's locale, which clients set without being asked to. */
public final class LocaleUse {
    private static final ImmutableSet<String> FUNCTIONS = ImmutableSet.of(
            "date_format", "date_parse", "format_datetime", "parse_datetime", "to_char", "to_date", "to_timestamp");

    private LocaleUse() {}

    public static boolean matters(QueryText text) {
        return QueryText.nodes(text.query())
                .anyMatch(node -> (node instanceof Format format && converts(format))
                        || (node instanceof FunctionCall call
                                && FUNCTIONS.contains(call.getName().getSuffix())));
    }

    /** Whether it may have any conversion but {@code %s}. */
    static boolean converts(Format format) {
        return !(format.getArguments().getFirst() instanceof StringLiteral literal)
                || literal.getValue().replace("%s", "").contains("%");
    }
}
