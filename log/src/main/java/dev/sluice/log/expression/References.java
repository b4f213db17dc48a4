package dev.sluice.log.expression;

import com.google.common.collect.Streams;
import dev.sluice.log.schema.DeltaStruct;
import io.trino.spi.TrinoException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The columns and fields that an expression names, even one that Sluice cannot evaluate. */
public final class References {
    private References() {}

    /** Whether it uses the column or field, something inside it, or all of something around it. */
    public static boolean touches(String expression, DeltaStruct schema, List<String> path) {
        return of(QuotedNames.resolve(expression, schema)).stream()
                .anyMatch(used -> Streams.zip(used.stream(), path.stream(), String::equalsIgnoreCase)
                        .allMatch(same -> same));
    }

    private static List<List<String>> of(String expression) {
        Deque<Syntax> pending = new ArrayDeque<>();
        try {
            pending.add(Parser.parse(expression));
        } catch (TrinoException _) {
            return everyName(expression);
        }
        List<List<String>> paths = new ArrayList<>();
        while (!pending.isEmpty()) {
            Syntax syntax = pending.remove();
            Deque<String> path = new ArrayDeque<>();
            while (syntax instanceof Syntax.Member member) {
                path.addFirst(member.name());
                syntax = member.base();
            }
            switch (syntax) {
                case Syntax.Name name -> {
                    path.addFirst(name.name());
                    paths.add(List.copyOf(path));
                }
                case Syntax.Call call -> pending.addAll(call.arguments());
                case Syntax.Cast cast -> pending.add(cast.value());
                case Syntax.Lambda lambda -> pending.add(lambda.body());
                case Syntax.Literal _, Syntax.Interval _, Syntax.Member _ -> {}
            }
        }
        return paths;
    }

    /** Where the syntax is unknown, any word may be a column. */
    private static List<List<String>> everyName(String expression) {
        return Lexer.tokens(expression, Dialect.SPARK).stream()
                .filter(Token::isName)
                .map(token -> List.of(token.text()))
                .toList();
    }
}
