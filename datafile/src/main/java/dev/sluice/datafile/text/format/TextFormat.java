package dev.sluice.datafile.text.format;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The arguments, and what the sample showed besides the types.
 *
 * @param knownNames those of the declared columns and the table's, by which a header is recognized
 * @param positionalNames the names for the columns of a file without a header
 * @param spellings by dialect and then by path; a dialect is a CSV separator or {@link #JSON_DIALECT}, since files with different separators come from different programs
 * @param inferredPaths the columns and fields whose type nobody chose, so that a value must fit it without any change
 */
public record TextFormat(
        TextOptions options,
        Set<String> declaredNames,
        Set<String> knownNames,
        List<String> positionalNames,
        Map<String, Map<String, Spelling>> spellings,
        Set<String> inferredPaths) {
    public static final String JSON_DIALECT = "";
    /** The path of a whole record. Its spelling serves the columns that have none. */
    public static final String ROOT = "";

    public TextFormat {
        declaredNames = Set.copyOf(declaredNames);
        knownNames = Set.copyOf(knownNames);
        positionalNames = List.copyOf(positionalNames);
        spellings = Map.copyOf(spellings);
        inferredPaths = Set.copyOf(inferredPaths);
    }

    /** The elements of an array have the array's own path. */
    public static String path(String parent, String field) {
        return parent + "/" + TextColumn.normalize(field).replace("~", "~0").replace("/", "~1");
    }

    public Spelling spelling(String dialect, String path) {
        Map<String, Spelling> byPath = spellings.get(dialect);
        return byPath == null
                ? Spelling.assumed(options, dialect)
                : requireNonNull(byPath.getOrDefault(path, byPath.get(ROOT)));
    }
}
