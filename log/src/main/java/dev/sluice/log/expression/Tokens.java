package dev.sluice.log.expression;

import com.google.common.primitives.Ints;
import io.trino.spi.TrinoException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A position in the tokens of a text. */
final class Tokens {
    private final List<Token> tokens;

    private int position;

    Tokens(String text, Dialect dialect) {
        this.tokens = Lexer.tokens(text, dialect);
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int ahead) {
        return tokens.get(Math.min(position + ahead, tokens.size() - 1));
    }

    Token next() {
        Token token = peek();
        position++;
        return token;
    }

    /** Moves past the keywords or symbols, if all of them come next. */
    boolean accept(String... expected) {
        for (int index = 0; index < expected.length; index++) {
            if (!peek(index).is(expected[index])) {
                return false;
            }
        }
        position += expected.length;
        return true;
    }

    /** Moves past one of the choices and returns it. */
    Optional<String> acceptAny(String... choices) {
        Optional<String> found = Arrays.stream(choices).filter(peek()::is).findFirst();
        found.ifPresent(_ -> position++);
        return found;
    }

    void expect(String expected) {
        if (!accept(expected)) {
            throw unexpected();
        }
    }

    void expectEnd() {
        if (peek().kind() != Token.Kind.END) {
            throw unexpected();
        }
    }

    String name() {
        if (!peek().isName()) {
            throw unexpected();
        }
        return next().text();
    }

    int integer() {
        Integer value = peek().kind() == Token.Kind.NUMBER ? Ints.tryParse(peek().text()) : null;
        if (value == null) {
            throw unexpected();
        }
        position++;
        return value;
    }

    TrinoException unexpected() {
        return Errors.unsupported("the syntax is not understood at "
                + (peek().kind() == Token.Kind.END ? "the end" : "'" + peek().text() + "'"));
    }
}
