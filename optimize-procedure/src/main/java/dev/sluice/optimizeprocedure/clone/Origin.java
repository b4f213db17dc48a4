package dev.sluice.optimizeprocedure.clone;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.folder.Notes;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import java.util.Optional;

/**
 * The note in a clone's folder that says what it was cloned from. It is written before any file, so that a second run
 * knows the folder of an interrupted one from a folder that is someone else's.
 *
 * @param name the name that the clone is to have
 * @param finished whether it has got that name
 */
public record Origin(String tableId, String sourceTableId, String name, CloneMode mode, boolean finished) {
    private static final String NAME = "origin.json";

    public static Optional<Origin> read(TableFolder folder) {
        return new Notes(folder)
                .readIfUsable(
                        NAME,
                        note -> new Origin(
                                Notes.text(note, "tableId"),
                                Notes.text(note, "sourceTableId"),
                                Notes.text(note, "name"),
                                CloneMode.valueOf(Notes.text(note, "mode")),
                                note.path("finished").asBoolean(true)));
    }

    /** Empty unless a table was last cloned from a source. */
    public static Optional<Origin> linking(Snapshot table, Snapshot source) {
        return read(new TableFolder(table.storage()))
                .filter(origin ->
                        origin.tableId.equals(table.header().metadata().id())
                                && origin.sourceTableId.equals(
                                        source.header().metadata().id()));
    }

    public void write(TableFolder folder) {
        new Notes(folder)
                .write(
                        NAME,
                        Notes.blank()
                                .put("tableId", tableId)
                                .put("sourceTableId", sourceTableId)
                                .put("name", name)
                                .put("mode", mode.name())
                                .put("finished", finished));
    }

    public Origin asFinished() {
        return new Origin(tableId, sourceTableId, name, mode, true);
    }
}
