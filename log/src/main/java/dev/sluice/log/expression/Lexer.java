package dev.sluice.log.expression;

import static com.google.common.base.Verify.verify;

import dev.sluice.log.expression.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

final class Lexer {
    private static final Pattern BLANK = Pattern.compile("(?:[\\s\\p{Z}]|--[^\\n]*+|/\\*(?s:.*?)\\*/)++");
    private static final Pattern NUMBER =
            Pattern.compile("(?i)(?:\\d++\\.?+\\d*+|\\.\\d++)(?:e[+-]?\\d++)?+(?:bd|[lsydf])?+(?![\\p{L}\\w])");
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\w]++");
    private static final Pattern NAME = Pattern.compile("`(?:[^`]|``)*+`");
    private static final Pattern RAW_STRING = Pattern.compile("[rR](?:'[^']*+'|\"[^\"]*+\")");
    private static final Pattern STRING =
            Pattern.compile("(?s)'(?:[^'\\\\]|\\\\.|'')*+'|\"(?:[^\"\\\\]|\\\\.|\"\")*+\"");
    private static final Pattern STANDARD_STRING = Pattern.compile("'(?:[^']|'')*+'");
    private static final Pattern SYMBOL = Pattern.compile("(?s)<=>|<>|!=|<=|>=|==|\\|\\||::|->|.");
    private static final Pattern ESCAPE =
            Pattern.compile("(?s)\\\\(?:u\\p{XDigit}{4}|U\\p{XDigit}{8}|[01][0-7]{2}|.)|''|\"\"");

    private Lexer() {}

    /** Never fails: what is no token becomes a symbol that the parser does not know. */
    static List<Token> tokens(String text, Dialect dialect) {
        List<Token> tokens = new ArrayList<>();
        Matcher matcher = BLANK.matcher(text);
        for (int start = 0; start < text.length(); start = matcher.end()) {
            matcher.region(start, text.length());
            if (matcher.usePattern(BLANK).lookingAt()) {
                continue;
            }
            if (dialect == Dialect.DELTA_RS
                    && matcher.usePattern(STANDARD_STRING).lookingAt()) {
                tokens.add(new Token(
                        Kind.STRING,
                        text.substring(start + 1, matcher.end() - 1).replace("''", "'"),
                        start,
                        matcher.end()));
                continue;
            }
            Kind kind = kindAt(matcher);
            tokens.add(new Token(kind, content(kind, matcher.group()), start, matcher.end()));
        }
        tokens.add(new Token(Kind.END, "the end", text.length(), text.length()));
        return tokens;
    }

    /** Leaves the matcher on the token. */
    private static Kind kindAt(Matcher matcher) {
        if (matcher.usePattern(RAW_STRING).lookingAt()
                || matcher.usePattern(STRING).lookingAt()) {
            return Kind.STRING;
        }
        if (matcher.usePattern(NAME).lookingAt()) {
            return Kind.QUOTED_NAME;
        }
        if (matcher.usePattern(NUMBER).lookingAt()) {
            return Kind.NUMBER;
        }
        if (matcher.usePattern(WORD).lookingAt()) {
            return Kind.WORD;
        }
        verify(matcher.usePattern(SYMBOL).lookingAt());
        return Kind.SYMBOL;
    }

    private static String content(Kind kind, String written) {
        int last = written.length() - 1;
        return switch (kind) {
            case STRING ->
                Character.isLetter(written.charAt(0))
                        ? written.substring(2, last)
                        : unescape(written.substring(1, last), written.charAt(0));
            case QUOTED_NAME -> written.substring(1, last).replace("``", "`");
            default -> written;
        };
    }

    private static String unescape(String body, char quote) {
        return ESCAPE.matcher(body).replaceAll(match -> Matcher.quoteReplacement(meaning(match.group(), quote)));
    }

    private static String meaning(String escape, char quote) {
        if (escape.charAt(0) != '\\') {
            return escape.charAt(0) == quote ? escape.substring(1) : escape;
        }
        if (escape.length() == 4) {
            return Character.toString(Integer.parseInt(escape.substring(1), 8));
        }
        if (escape.length() > 4) {
            int codePoint = Integer.parseUnsignedInt(escape.substring(2), 16);
            return Character.isValidCodePoint(codePoint) ? Character.toString(codePoint) : "??";
        }
        return switch (escape.charAt(1)) {
            case '0' -> "\0";
            case 'b' -> "\b";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 't' -> "\t";
            case 'Z' -> "\032";
            // These keep their backslash, for LIKE.
            case '%', '_' -> escape;
            default -> escape.substring(1);
        };
    }
}
