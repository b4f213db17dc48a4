package dev.sluice.optimizeprocedure.source;

import static java.util.Locale.ENGLISH;

import dev.sluice.datafile.text.TextInference;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.PartitionValues;
import dev.sluice.log.schema.StoredValues;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.optimizeprocedure.convert.Footers;
import dev.sluice.optimizeprocedure.convert.PartitionFolder;
import dev.sluice.optimizeprocedure.convert.SourceFolder.Entry;
import io.trino.filesystem.Location;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The columns that {@code column=value} folders give.
 *
 * @param zone that of a time that names none
 */
public record FolderColumns(TypeMapping types, ZoneId zone) {
    /** Those below the listed folder. */
    static DeltaStruct infer(List<Entry> files, TypeMapping types) {
        Map<String, Set<PartitionFolder>> found = new LinkedHashMap<>();
        files.forEach(file -> PartitionFolder.along(file.path())
                .forEach(folder -> found.computeIfAbsent(
                                folder.column().toLowerCase(ENGLISH), _ -> new LinkedHashSet<>())
                        .add(folder)));
        return new DeltaStruct(found.entrySet().stream()
                .map(column -> new DeltaField(column.getKey(), typeOf(column.getValue(), types)))
                .toList());
    }

    private static DeltaType typeOf(Set<PartitionFolder> folders, TypeMapping types) {
        DeltaType type = types.toDelta(TextInference.ofTexts(
                folders.stream().flatMap(folder -> folder.value().stream()).toList()));
        try {
            folders.forEach(folder -> folder.valueAs(type, ZoneOffset.UTC));
            // As a number, version=1.10 would be version=1.1.
            boolean respelled = type == DeltaPrimitive.DOUBLE
                    && folders.stream()
                            .flatMap(folder -> folder.value().stream())
                            .anyMatch(text -> !Double.valueOf(text).toString().equals(text));
            return respelled ? DeltaPrimitive.STRING : type;
        } catch (IllegalArgumentException _) {
            // Text files have more ways to spell a value than folders do.
            return DeltaPrimitive.STRING;
        }
    }

    /** The innermost folder for a column, anywhere on the way to a file. */
    static Optional<PartitionFolder> find(List<PartitionFolder> folders, DeltaField column) {
        return folders.reversed().stream()
                .filter(folder -> folder.column().equalsIgnoreCase(column.name()))
                .findFirst();
    }

    /** As a block of one position, which is null if no folder names the column. */
    public Block value(Location file, DeltaField column) {
        Type type = types.toTrino(column.type());
        try {
            return find(PartitionFolder.along(file.path()), column)
                    .flatMap(folder -> folder.valueAs(column.type(), zone))
                    .map(text -> TypeUtils.writeNativeValue(
                            type, StoredValues.toTrino(type, PartitionValues.parse(column.type(), text))))
                    .orElseGet(type::createNullBlock);
        } catch (IllegalArgumentException e) {
            throw Footers.misfit(file, e.getMessage());
        }
    }
}
