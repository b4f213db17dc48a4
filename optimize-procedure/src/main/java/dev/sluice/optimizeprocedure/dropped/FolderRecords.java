package dev.sluice.optimizeprocedure.dropped;

import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.storage.ListedFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableStorage;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The records as notes in the schema's folder. */
public final class FolderRecords implements DropRecords {
    /** No table's folder has this name, since a dot in a table's name is escaped. */
    private static final String FOLDER = ".dropped-tables";

    private static final Pattern NAME = Pattern.compile("[\\p{XDigit}-]{36}\\.json");

    private final SideFiles notes;

    public FolderRecords(TableStorage schemaFolder) {
        this.notes = SideFiles.below(schemaFolder, FOLDER);
    }

    @Override
    public List<DroppedTable> readAll(Parallel parallel) {
        List<String> names = notes.list("").stream()
                .map(ListedFile::name)
                .filter(NAME.asMatchPredicate())
                .toList();
        return parallel.map(names, name -> notes.read(name, DroppedTable::parse)).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    public boolean has(String location) {
        return notes.readBytes(name(location), 1).isPresent();
    }

    @Override
    public void write(DroppedTable table) {
        notes.write(name(table.location()), table.toNote());
    }

    @Override
    public void remove(DroppedTable table) {
        notes.deleteQuietly(name(table.location()));
    }

    private static String name(String location) {
        return DroppedTable.keyOf(location) + ".json";
    }
}
