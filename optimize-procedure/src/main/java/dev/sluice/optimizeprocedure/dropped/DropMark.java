package dev.sluice.optimizeprocedure.dropped;

import dev.sluice.log.storage.SideFiles;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.util.Optional;

/** The note by which a folder says that its table was dropped. It names the folder, so it does not hold for a copy. */
public record DropMark(TableFolder folder) {
    private static final String NAME = "dropped.json";

    public void write(DroppedTable table) {
        folder.notes().write(NAME, SideFiles.blank().put("folder", folder.uri()).put("dropped", table.droppedMillis()));
    }

    public boolean exists() {
        return droppedMillis().isPresent();
    }

    /** Whether it is of that very drop. */
    public boolean confirms(DroppedTable table) {
        return droppedMillis().equals(Optional.of(table.droppedMillis()));
    }

    private Optional<Long> droppedMillis() {
        return folder.notes()
                .read(
                        NAME,
                        note -> Optional.of(SideFiles.number(note, "dropped"))
                                .filter(_ -> folder.isAt(SideFiles.text(note, "folder"))))
                .flatMap(time -> time);
    }

    public void remove() {
        folder.notes().delete(NAME);
    }

    /** Refuses a new name or a new table for the folder, which a purge is going to delete. */
    public void checkAbsent() {
        if (exists()) {
            throw new TrinoException(
                    StandardErrorCode.ALREADY_EXISTS,
                    "%s holds a table that was dropped and is still kept. Bring it back with system.undrop_table, or delete it with system.purge_dropped_tables. If its schema is gone, delete %s"
                            .formatted(folder.storage().root(), folder.notes().location(NAME)));
        }
    }
}
