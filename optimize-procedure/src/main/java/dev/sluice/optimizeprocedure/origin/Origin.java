package dev.sluice.optimizeprocedure.origin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import java.util.Optional;

/**
 * The note in a clone's folder that says what it was cloned from. It is written before any file, so that a second run
 * knows the folder of an interrupted one from a folder that is someone else's.
 *
 * @param name the name that the clone is to have
 * @param finished whether it has got that name
 * @param schemaRun present until the {@code clone_schema} that made it has ended: the time that was asked for, or {@code latest}
 */
public record Origin(
        String tableId,
        String sourceTableId,
        String name,
        CloneMode mode,
        boolean finished,
        Optional<String> schemaRun) {
    private static final String NAME = "origin.json";

    public static Optional<Origin> read(TableFolder folder) {
        return folder.notes()
                .readIfUsable(
                        NAME,
                        note -> new Origin(
                                SideFiles.text(note, "tableId"),
                                SideFiles.text(note, "sourceTableId"),
                                SideFiles.text(note, "name"),
                                CloneMode.valueOf(SideFiles.text(note, "mode")),
                                note.path("finished").asBoolean(true),
                                Optional.ofNullable(note.path("schemaRun").textValue())));
    }

    /** Empty unless a table was last cloned from a source. */
    public static Optional<Origin> linking(Snapshot table, Snapshot source) {
        return read(TableFolder.of(table))
                .filter(origin ->
                        origin.tableId.equals(table.header().metadata().id())
                                && origin.sourceTableId.equals(
                                        source.header().metadata().id()));
    }

    public void write(TableFolder folder) {
        ObjectNode note = SideFiles.blank()
                .put("tableId", tableId)
                .put("sourceTableId", sourceTableId)
                .put("name", name)
                .put("mode", mode.name())
                .put("finished", finished);
        schemaRun.ifPresent(run -> note.put("schemaRun", run));
        folder.notes().write(NAME, note);
    }

    public static void remove(TableFolder folder) {
        folder.notes().deleteQuietly(NAME);
    }

    public Origin asFinished() {
        return new Origin(tableId, sourceTableId, name, mode, true, schemaRun);
    }

    public Origin withSchemaRun(Optional<String> run) {
        return new Origin(tableId, sourceTableId, name, mode, finished, run);
    }
}
