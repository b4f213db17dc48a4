package dev.sluice.plugin.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.metastore.DropNotes;
import dev.sluice.optimizeprocedure.dropped.DropRecords;
import dev.sluice.optimizeprocedure.dropped.DroppedTable;
import io.airlift.log.Logger;
import io.trino.spi.connector.ConnectorSession;
import java.util.List;

/** The records of a schema that has no folder to hold them. */
record MetastoreRecords(ConnectorSession session, DropNotes notes) implements DropRecords {
    private static final Logger LOG = Logger.get(MetastoreRecords.class);

    @Override
    public List<DroppedTable> readAll(Parallel parallel) {
        return notes.readAll().entrySet().stream()
                .map(note -> SideFiles.parse(
                        "The metastore's entry " + note.getKey(),
                        note.getValue().getBytes(UTF_8),
                        DroppedTable::parse))
                .toList();
    }

    @Override
    public void write(DroppedTable table) {
        notes.write(
                DroppedTable.keyOf(table.location()),
                table.toNote().toString(),
                session.getUser(),
                session.getQueryId());
    }

    @Override
    public void remove(DroppedTable table) {
        try {
            notes.remove(DroppedTable.keyOf(table.location()));
        } catch (RuntimeException e) {
            LOG.warn(e, "Cannot remove the record of the dropped table %s", table.name());
        }
    }
}
