package dev.sluice.optimizeprocedure.dropped;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.storage.ListedFile;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableStorage;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** The list of a schema's dropped tables, with one note for each table's location. */
public final class DropRecords {
    /** No table's folder has this name, since a dot in a table's name is escaped. */
    private static final String FOLDER = ".dropped-tables";

    private static final Pattern NAME = Pattern.compile("[\\p{XDigit}-]{36}\\.json");

    private final SideFiles notes;

    public DropRecords(TableStorage schemaFolder) {
        this.notes = SideFiles.below(schemaFolder, FOLDER);
    }

    public List<DroppedTable> readAll(Parallel parallel) {
        List<String> names = notes.list("").stream()
                .map(ListedFile::name)
                .filter(NAME.asMatchPredicate())
                .toList();
        return parallel.map(names, name -> notes.read(name, DropRecords::parse)).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    public boolean has(String location) {
        return notes.readBytes(name(location), 1).isPresent();
    }

    public void write(DroppedTable table) {
        notes.write(
                name(table.location()),
                SideFiles.blank()
                        .put("schema", table.name().getSchemaName())
                        .put("table", table.name().getTableName())
                        .put("location", table.location())
                        .put("id", table.id())
                        .put("user", table.user())
                        .put("dropped", table.droppedMillis())
                        .put("keptUntil", table.keptUntilMillis())
                        .put("purging", table.purging()));
    }

    /** Never fails. A record that is left over has no mark, and goes when it expires. */
    public void remove(DroppedTable table) {
        notes.deleteQuietly(name(table.location()));
    }

    private static DroppedTable parse(JsonNode note) {
        return new DroppedTable(
                new SchemaTableName(SideFiles.text(note, "schema"), SideFiles.text(note, "table")),
                SideFiles.text(note, "location"),
                SideFiles.text(note, "id"),
                SideFiles.text(note, "user"),
                SideFiles.number(note, "dropped"),
                SideFiles.number(note, "keptUntil"),
                note.path("purging").booleanValue());
    }

    private static String name(String location) {
        return UUID.nameUUIDFromBytes(location.getBytes(UTF_8)) + ".json";
    }
}
