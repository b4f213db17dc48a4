package dev.sluice.datafile.text;

import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.sluice.datafile.text.csv.CsvLayout;
import dev.sluice.datafile.text.format.BadTextException;
import dev.sluice.datafile.text.format.TextColumn;
import dev.sluice.datafile.text.format.TextFormat;
import dev.sluice.datafile.text.format.TextKind;
import dev.sluice.datafile.text.format.TextOptions;
import dev.sluice.datafile.text.format.TextSchema;
import dev.sluice.datafile.text.sample.Sample;
import dev.sluice.datafile.text.sample.Shape;
import dev.sluice.datafile.text.sample.TypeChooser;
import dev.sluice.datafile.text.scan.Layout;
import dev.sluice.datafile.text.source.TextSource;
import dev.sluice.datafile.text.value.TextValues;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.error.Failures;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.type.Type;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Finds the columns of text files from a sample.
 *
 * @param declared the argument {@code columns}: types by name, and by position the names for a file without a header
 * @param target the columns of the table that is being loaded, whose types are kept unless the sample needs wider ones
 * @param implied the names of the target's columns that a folder or the table itself can fill
 * @param mixedType for JSON values of no single type
 * @param rescue whether to pass over malformed records, which will be rescued
 */
public record TextInference(
        TextOptions options,
        List<TextColumn> declared,
        List<TextColumn> target,
        Set<String> implied,
        Type mixedType,
        boolean rescue,
        Parallel parallel) {
    private static final int MAX_FILES = 64;
    private static final long CHARACTERS = 8 << 20;
    private static final long MIN_CHARACTERS_PER_FILE = 16 << 10;
    private static final long MAX_CHARACTERS_PER_FILE = 2 << 20;

    /** The type for values that stand outside any file, such as in the names of folders. */
    public static Type ofTexts(List<String> values) {
        Sample sample = new Sample(TextOptions.NONE);
        sample.startFile(Location.of("/"), TextFormat.JSON_DIALECT, () -> 0);
        Shape shape = sample.root().field("value");
        values.forEach(value -> sample.addCell(shape, value.toCharArray(), 0, value.length()));
        try {
            TextInference plain = new TextInference(
                    TextOptions.NONE, List.of(), List.of(), Set.of(), VARCHAR, false, new Parallel(Runnable::run, 1));
            Type type = new TypeChooser(sample, VARCHAR)
                    .choose(plain.given(), List.of(), List.of())
                    .columns()
                    .getFirst()
                    .type();
            values.forEach(value -> TextValues.parse(type, value));
            return type;
        } catch (TrinoException _) {
            // No argument settles how these are spelled.
            return VARCHAR;
        }
    }

    /** @param files in a stable order; the sample takes the first, the last, and others at even distances */
    public TextSchema infer(List<TextFile> files) {
        return new TypeChooser(sample(files, MAX_FILES), mixedType).choose(given(), declared, target);
    }

    /** Looks into every file, so that it finds a column that only one of them has. */
    public TextSchema inferFromAll(List<TextFile> files) {
        return new TypeChooser(sample(files, files.size()), mixedType).choose(given(), declared, target);
    }

    /** How the files spell the target's columns. Their other columns are not judged. */
    public TextFormat formatOf(List<TextFile> files) {
        return new TypeChooser(sample(files, MAX_FILES), mixedType).spell(given(), target);
    }

    private Sample sample(List<TextFile> files, int maxFiles) {
        TextFormat given = given();
        Sample sample = new Sample(options);
        List<TextFile> filled = files.stream()
                .filter(file -> Failures.ask("read", file.file().location(), file.file()::length) > 0)
                .toList();
        int count = Math.min(filled.size(), maxFiles);
        Map<Boolean, Location> byHeader = new HashMap<>();
        Set<String> csvNames = new HashSet<>();
        long characters = Math.clamp(CHARACTERS / Math.max(1, count), MIN_CHARACTERS_PER_FILE, MAX_CHARACTERS_PER_FILE);
        List<TextFile> chosen = LongStream.range(0, count)
                .mapToObj(index -> filled.get((int) (index * (filled.size() - 1) / Math.max(1, count - 1))))
                .toList();
        for (List<TextFile> batch : Lists.partition(chosen, MAX_FILES)) {
            // Only the waiting is shared. The files' order decides that of the columns.
            List<TextSource> sources =
                    parallel.map(batch, file -> new TextSource(file.file(), options).fetchHead(characters));
            Streams.forEachPair(batch.stream(), sources.stream(), (file, source) -> {
                Optional<Layout> found = TextFile.read(source, text -> {
                    Layout layout = file.layout(text, given, rescue);
                    sample.startFile(source.location(), layout.dialect(), text::line);
                    layout.sample(text, characters, sample);
                    return layout;
                });
                if (found.orElseThrow() instanceof CsvLayout csv && !csv.names().isEmpty()) {
                    byHeader.putIfAbsent(csv.hasHeader(), source.location());
                    csvNames.addAll(csv.names());
                }
            });
        }
        if (byHeader.size() > 1 && given.positionalNames().isEmpty()) {
            throw new BadTextException(
                            "it seems to have no header, but %s has one. Set header, or name the columns of files without one in columns"
                                    .formatted(byHeader.get(true)))
                    .at(requireNonNull(byHeader.get(false)), 0);
        }
        if (!csvNames.isEmpty()
                && count == filled.size()
                && filled.stream().allMatch(file -> file.kind() == TextKind.CSV)) {
            checkDeclared(csvNames);
        }
        return sample;
    }

    /** A slip in a name would otherwise give a column of nulls. */
    private void checkDeclared(Set<String> csvNames) {
        for (String name : names(declared)) {
            if (!csvNames.contains(name)) {
                throw new TrinoException(
                        INVALID_ARGUMENTS,
                        "columns names %s, which no file has. To name the columns by position, set header => false, and skip a header with skip_rows => 1"
                                .formatted(BadTextException.show(name)));
            }
        }
    }

    /** The format as far as the arguments give it. */
    private TextFormat given() {
        List<String> declaredNames = names(declared);
        // Names such as column3 give a type to the column that has this name anyway.
        boolean renames = !declaredNames.stream().allMatch(CsvLayout::isGenerated);
        return new TextFormat(
                options,
                Set.copyOf(declaredNames),
                Stream.concat(declaredNames.stream(), names(target).stream()).collect(Collectors.toSet()),
                renames ? declaredNames : names(target),
                renames ? Set.of() : implied.stream().map(TextColumn::normalize).collect(Collectors.toSet()),
                Map.of(),
                Set.of());
    }

    private static List<String> names(List<TextColumn> columns) {
        return columns.stream()
                .map(column -> TextColumn.normalize(column.name()))
                .toList();
    }
}
