package dev.sluice.optimizeprocedure.convert;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.sluice.log.bounds.OrderKeys;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The partition columns of a folder, as its subfolders spell them and with the types that the user gave. */
final class PartitionColumns {
    private static final Pattern QUOTED = Pattern.compile("^\"((?:[^\"]|\"\")*+)\"");

    private PartitionColumns() {}

    /** @param declared each a name, optionally followed by a SQL type; without any, the folders say it all */
    static List<DeltaField> of(
            SourceFolder folder,
            SourceFolder.Entry file,
            Optional<List<String>> declared,
            Function<String, DeltaType> sqlTypes) {
        List<String> names = PartitionFolder.along(file.path()).stream()
                .map(PartitionFolder::column)
                .toList();
        if (names.stream().map(name -> name.toLowerCase(ENGLISH)).distinct().count() != names.size()) {
            throw folder.refuse("names a partition column twice on the way to " + file.path());
        }
        List<String> entries = declared.orElse(names);
        List<DeltaField> columns = new ArrayList<>();
        for (int index = 0; index < Math.max(names.size(), entries.size()); index++) {
            Optional<String> type = index < Math.min(names.size(), entries.size())
                    ? after(names.get(index), entries.get(index))
                    : Optional.empty();
            if (type.isEmpty()) {
                throw folder.refuse("is partitioned by %s, as %s shows, but partitioned_by is %s"
                        .formatted(names, file.path(), entries));
            }
            DeltaType parsed = type.get().isEmpty() ? DeltaPrimitive.STRING : sqlTypes.apply(type.get());
            if (OrderKeys.kind(parsed) == OrderKeys.Kind.NONE || parsed == DeltaPrimitive.BINARY) {
                throw folder.refuse("cannot have a partition column of the type " + type.get());
            }
            columns.add(new DeltaField(names.get(index), parsed));
        }
        return columns;
    }

    /** What follows a column's name in an entry, if the entry starts with it. */
    private static Optional<String> after(String name, String entry) {
        if (entry.equalsIgnoreCase(name)) {
            return Optional.of("");
        }
        String plain = QUOTED.matcher(entry.strip())
                        .replaceFirst(quoted ->
                                Matcher.quoteReplacement(quoted.group(1).replace("\"\"", "\"")))
                + " ";
        return plain.regionMatches(true, 0, name + " ", 0, name.length() + 1)
                ? Optional.of(plain.substring(name.length()).strip())
                : Optional.empty();
    }

    /** A file's partition values for the log. */
    static Map<String, String> values(
            SourceFolder folder, SourceFolder.Entry file, List<DeltaField> columns, ZoneId zone) {
        List<PartitionFolder> found = PartitionFolder.along(file.path());
        Map<String, String> values = new LinkedHashMap<>();
        try {
            checkArgument(
                    found.size() == columns.size()
                            && IntStream.range(0, found.size())
                                    .allMatch(index -> found.get(index)
                                            .column()
                                            .equalsIgnoreCase(columns.get(index).name())),
                    "it is not under folders for exactly the partition columns %s",
                    Lists.transform(columns, DeltaField::name));
            Streams.forEachPair(
                    columns.stream(),
                    found.stream(),
                    (column, value) -> values.put(
                            column.name(), value.valueAs(column.type(), zone).orElse(null)));
        } catch (IllegalArgumentException e) {
            throw Footers.misfit(folder.locate(file), e.getMessage());
        }
        return values;
    }
}
