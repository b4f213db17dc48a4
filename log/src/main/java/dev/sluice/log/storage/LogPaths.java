package dev.sluice.log.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The paths in the log are URIs. These are the rules for writing, decoding and comparing them. */
public final class LogPaths {
    private static final Escaper ESCAPER = new PercentEscaper("-._~!$&'()*+,;=@/", false);
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
    private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]*:/");

    private LogPaths() {}

    /** A path below the table's root, as the log spells it. */
    public static String encode(String relativePath) {
        return ESCAPER.escape(relativePath);
    }

    /** Decodes once. A plus stays a plus, and what a careless writer left unescaped stays as it is. */
    public static String decode(String logPath) {
        if (logPath.indexOf('%') < 0) {
            return logPath;
        }
        return ESCAPES.matcher(logPath)
                .replaceAll(escapes -> Matcher.quoteReplacement(URLDecoder.decode(escapes.group(), UTF_8)));
    }

    public static boolean isAbsolute(String logPath) {
        // Most paths are relative, and a long name would be matched as a scheme to its end.
        return logPath.startsWith("/")
                || (logPath.contains(":/") && SCHEME.matcher(logPath).lookingAt());
    }

    /** The form in which two actions name the same file, however each writer escapes it or spells a local path. */
    public static String key(String logPath) {
        String path = logPath;
        if (path.startsWith("file:///")) {
            path = path.substring("file://".length());
        } else if (path.startsWith("file:/") && !path.startsWith("file://")) {
            path = path.substring("file:".length());
        }
        return decode(path);
    }
}
