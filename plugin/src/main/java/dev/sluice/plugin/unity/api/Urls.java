package dev.sluice.plugin.unity.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.PercentEscaper;
import dev.sluice.log.storage.LogPaths;
import java.net.URLEncoder;
import java.util.regex.Pattern;

/** The catalog takes a location for a URL, with escapes. To Trino each of its characters stands for itself. */
final class Urls {
    private static final Pattern STORE = Pattern.compile("^([^/]+://[^/]*)?");
    /** Stricter than the standard, since servers cut a segment at a semicolon, and some take a plus for a space. */
    private static final PercentEscaper SEGMENT = new PercentEscaper("-._~@", false);

    private Urls() {}

    static String fromLocation(String location) {
        String store =
                STORE.matcher(location).results().findFirst().orElseThrow().group();
        // It knows S3 by one scheme only.
        return store.replaceFirst("^s3[an]:", "s3:") + LogPaths.encode(location.substring(store.length()));
    }

    static String toLocation(String url) {
        return LogPaths.decode(url).replaceFirst("^file:/(?!/)", "file:///");
    }

    static String segment(String name) {
        return SEGMENT.escape(name);
    }

    /** A space is no plus here, which not every server would decode. */
    static String parameter(String value) {
        return URLEncoder.encode(value, UTF_8).replace("+", "%20");
    }
}
