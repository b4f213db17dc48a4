package dev.sluice.plugin.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ActionParser;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.UnknownFields;
import dev.sluice.log.checkpoint.write.CheckpointFileWriter;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.parquet.FileSeal;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.SchemaJson;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.CRC32;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** Files of the log as other engines write them. */
public final class Handmade {
    private static final int BITMAP_MAGIC = 1681511377;

    private Handmade() {}

    /** Writes a deletion vector file and returns its descriptor, with an absolute path. */
    public static ObjectNode deletionVector(Path file, long... rows) {
        try {
            ByteArrayOutputStream data = new ByteArrayOutputStream();
            DataOutputStream output = new DataOutputStream(data);
            output.writeInt(Integer.reverseBytes(BITMAP_MAGIC));
            Roaring64NavigableMap.bitmapOf(rows).serializePortable(output);
            CRC32 checksum = new CRC32();
            checksum.update(data.toByteArray());
            Files.write(
                    file,
                    ByteBuffer.allocate(data.size() + 9)
                            .put((byte) 1)
                            .putInt(data.size())
                            .put(data.toByteArray())
                            .putInt((int) checksum.getValue())
                            .array());
            return LogJson.newObject()
                    .put("storageType", "p")
                    .put("pathOrInlineDv", "file:" + file)
                    .put("offset", 1)
                    .put("sizeInBytes", data.size())
                    .put("cardinality", rows.length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static ObjectNode add(ObjectNode file) {
        return Log.line("add", file);
    }

    public static ObjectNode remove(ObjectNode file) {
        return Log.line(
                "remove",
                file.deepCopy()
                        .put("deletionTimestamp", System.currentTimeMillis())
                        .retain("path", "deletionVector", "deletionTimestamp", "dataChange"));
    }

    public static ObjectNode withVector(ObjectNode file, ObjectNode vector) {
        return file.deepCopy().set("deletionVector", vector);
    }

    /** Writes lines of a commit as a Parquet checkpoint, part or sidecar. */
    public static void parquet(
            Lake lake, Path file, ObjectNode metadata, Map<String, String> configuration, ObjectNode... lines) {
        TypeMapping types = new TypeMapping(lake.trino().getPlannerContext().getTypeManager(), 6, false);
        Metadata table = (Metadata) ActionParser.parse(ActionKind.METADATA, metadata);
        TableSchema schema = new TableSchema(
                SchemaJson.parseSchema(table.schemaString()), ColumnMappingMode.NONE, table.partitionColumns());
        try {
            Files.createDirectories(file.getParent());
            try (CheckpointFileWriter writer = new CheckpointFileWriter(
                    Files.newOutputStream(file),
                    FileSeal.UNNAMED,
                    schema,
                    configuration,
                    UnknownFields.NONE,
                    false,
                    types,
                    "test")) {
                for (ObjectNode line : lines) {
                    String kind = line.fieldNames().next();
                    writer.write(ActionParser.parse(ActionKind.named(kind).orElseThrow(), line.get(kind)));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
