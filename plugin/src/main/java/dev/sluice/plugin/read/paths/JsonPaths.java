package dev.sluice.plugin.read.paths;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The paths of {@code json_extract}. */
final class JsonPaths {
    private static final Pattern STEP = Pattern.compile(
            "\\.(?<dotted>[\\p{L}\\p{Nd}_:]++)|\\[(?<bare>[\\p{L}\\p{Nd}_]++)]|\\[\"(?<quoted>(?:[^\"\\\\]|\\\\[\"\\\\])*+)\"]");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");

    private JsonPaths() {}

    /** Empty for the whole document, and for what is no path. */
    static Optional<List<String>> steps(String path) {
        // In JSON, that character also stands for any bytes of a key that are no UTF-8.
        if (!path.startsWith("$") || path.length() == 1 || path.indexOf('\uFFFD') >= 0) {
            return Optional.empty();
        }
        List<String> steps = new ArrayList<>();
        Matcher step = STEP.matcher(path);
        for (int start = 1; start < path.length(); start = step.end()) {
            if (!step.region(start, path.length()).lookingAt()) {
                return Optional.empty();
            }
            steps.add(
                    step.group("quoted") != null
                            ? ESCAPE.matcher(step.group("quoted")).replaceAll("$1")
                            : step.group(step.group("dotted") != null ? "dotted" : "bare"));
        }
        return Optional.of(steps);
    }
}
