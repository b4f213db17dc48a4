package dev.sluice.plugin.manual;

import java.util.List;
import java.util.regex.Pattern;

/** The SQL in a page of the manual. */
final class Examples {
    private static final Pattern BLOCK = Pattern.compile("(?ims)^[ \\t]*```sql\\b[^\\n]*\\n(.*?)^[ \\t]*```");
    private static final Pattern STATEMENT = Pattern.compile("(?:--.*|'[^']*'|\"[^\"]*\"|[^;])++");
    private static final Pattern LEADING_COMMENTS = Pattern.compile("\\A(?:\\s|--.*)++");

    private Examples() {}

    /** The statements of all blocks that are marked {@code sql}, in order. */
    static List<String> inPage(String markdown) {
        return BLOCK.matcher(markdown)
                .results()
                .flatMap(block -> inScript(block.group(1)).stream())
                .toList();
    }

    static List<String> inScript(String script) {
        return STATEMENT
                .matcher(script)
                .results()
                .map(statement -> LEADING_COMMENTS
                        .matcher(statement.group())
                        .replaceFirst("")
                        .strip())
                .filter(statement -> !statement.isEmpty())
                .toList();
    }
}
