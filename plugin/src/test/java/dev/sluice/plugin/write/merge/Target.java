package dev.sluice.plugin.write.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import dev.sluice.plugin.testing.FileTree;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import io.trino.filesystem.Location;
import io.trino.testing.MaterializedResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The table {@code t} of a test, with ways to look behind its SQL. */
record Target(Lake lake, Log log) {
    private static final AtomicInteger NAMES = new AtomicInteger();

    static Target create(Lake lake, String columns, boolean vectors, String... properties) {
        lake.run("CREATE TABLE t (%s) WITH (deletion_vectors_enabled = %s%s)"
                .formatted(
                        columns,
                        vectors,
                        Stream.of(properties).map(property -> ", " + property).collect(joining())));
        return new Target(lake, new Log(lake.folder("t")));
    }

    /** Three files of ten rows: the ids 0 to 9, 10 to 19 and 20 to 29, with {@code v} 0. */
    static Target ofThreeFiles(boolean vectors, String... properties) {
        Target target = create(Lake.create(), "id bigint, v bigint", vectors, properties);
        target.insertThreeFiles();
        return target;
    }

    void insertThreeFiles() {
        for (int first = 0; first < 30; first += 10) {
            lake.run("INSERT INTO t SELECT id, 0 FROM UNNEST(sequence(%s, %s)) AS s (id)".formatted(first, first + 9));
        }
    }

    long change(String sql) {
        return lake.run(sql).getUpdateCount().orElseThrow();
    }

    long version() {
        return log.latestVersion();
    }

    List<ObjectNode> last(String kind) {
        return log.actions(version(), kind);
    }

    ObjectNode info() {
        return log.action(version(), "commitInfo");
    }

    long metric(String name) {
        return Long.parseLong(info().get("operationMetrics").get(name).asText());
    }

    /** Commits properties, and writer features if any are given, as another engine would. */
    void configure(Map<String, String> properties, String... writerFeatures) {
        ObjectNode metadata = log.action(0, "metaData");
        properties.forEach(metadata.withObjectProperty("configuration")::put);
        commit(metadata, writerFeatures);
    }

    void defineColumns(String fields, String... writerFeatures) {
        commit(
                log.action(0, "metaData").put("schemaString", "{\"type\":\"struct\",\"fields\":[" + fields + "]}"),
                writerFeatures);
    }

    private void commit(ObjectNode metadata, String... writerFeatures) {
        ObjectNode protocol = log.action(0, "protocol");
        if (writerFeatures.length > 0) {
            Stream.of(writerFeatures)
                    .forEach(protocol.put("minWriterVersion", 7).withArrayProperty("writerFeatures")::add);
        }
        log.writeCommit(version() + 1, Log.line("metaData", metadata), Log.line("protocol", protocol));
    }

    /** Makes a table of the files that the last commit names, to read columns that are outside the schema. */
    String filesAsTable(String kind, String columns, String partitioning) {
        String name = "files" + NAMES.incrementAndGet();
        lake.run("CREATE TABLE %s (%s) WITH (partitioned_by = ARRAY[%s])".formatted(name, columns, partitioning));
        new Log(lake.folder(name))
                .writeCommit(
                        1,
                        last(kind).stream()
                                .map(file -> Log.line(
                                        "add",
                                        file.retain("path", "size", "partitionValues")
                                                .put(
                                                        "path",
                                                        "file://" + log.table() + "/"
                                                                + file.get("path")
                                                                        .asText())
                                                .put("modificationTime", 0)
                                                .put("dataChange", true)))
                                .toArray());
        return name;
    }

    /** Every file outside the log. */
    Set<Path> files() {
        return FileTree.outsideLog(log.table());
    }

    /** Another catalog, which tells of each data or vector file before a method of the file system opens it. */
    Lake watching(String method, Consumer<Location> listener) {
        return lake.watching(Map.of(), method, file -> {
            if (!file.path().contains("_delta_log")) {
                listener.accept(file);
            }
        });
    }

    /** A catalog in whose first write a rival's statement commits. */
    Lake losingTo(String rival) {
        Supplier<MaterializedResult> once = Suppliers.memoize(() -> lake.run(rival));
        return watching("newOutputFile", _ -> requireNonNull(once.get()));
    }
}
