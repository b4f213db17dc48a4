package dev.sluice.optimizeprocedure.compaction;

import static io.airlift.slice.Slices.utf8Slice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ActionParser;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import io.airlift.slice.Slice;
import java.util.List;

/** What some writers of a rewrite made. */
public record Written(List<AddFile> files, long spilledBytes) {
    public static Written sum(List<Written> parts) {
        return new Written(
                parts.stream().flatMap(part -> part.files().stream()).toList(),
                parts.stream().mapToLong(Written::spilledBytes).sum());
    }

    /** The files are in the log's own format. */
    public Slice encode() {
        ObjectNode root = LogJson.newObject().put("spilledBytes", spilledBytes);
        root.putArray("files").addAll(files.stream().map(ActionWriter::toJson).toList());
        return utf8Slice(root.toString());
    }

    public static Written decode(Slice bytes) {
        JsonNode root = Failures.unchecked(() -> LogJson.MAPPER.readTree(bytes.getInput()));
        return new Written(
                root.path("files")
                        .valueStream()
                        .map(file -> (AddFile) ActionParser.parse(ActionKind.ADD, file.path("add")))
                        .toList(),
                root.path("spilledBytes").asLong());
    }
}
