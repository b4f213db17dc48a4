package dev.sluice.plugin.unity;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CaseFormat;
import com.google.common.collect.Maps;
import dev.sluice.log.json.LogJson;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;

/** The names, definitions and commits of the catalog {@code main}, by the rules that were seen on the real server. */
final class StubCatalog {
    private static final int PAGE_SIZE = 2;

    volatile int maxUnpublished = 10;
    volatile Set<String> denied = Set.of();
    volatile List<String> allowed = List.of("DATA_REORGANIZATION", "DATA_CLEANUP", "METADATA_CLEANUP");

    final String managedRoot;
    private final TreeMap<String, ObjectNode> schemas = new TreeMap<>();
    /** By {@code schema.name}. */
    private final TreeMap<String, Table> tables = new TreeMap<>();
    /** Of every table and reservation, by id. */
    private final Map<String, String> locations = new HashMap<>();

    static final class Refusal extends RuntimeException {
        final int status;
        final String type;

        Refusal(int status, String type, String message) {
            super(message);
            this.status = status;
            this.type = type;
        }
    }

    private static final class Table {
        /** As the general API shows it. */
        final ObjectNode info;

        final TreeMap<Long, JsonNode> commits = new TreeMap<>();
        long published;
        int changes;

        Table(ObjectNode info) {
            this.info = info;
        }

        ObjectNode properties() {
            return info.withObjectProperty("properties");
        }

        long latest() {
            return commits.isEmpty() ? 0 : commits.lastKey();
        }
    }

    StubCatalog(String managedRoot) {
        this.managedRoot = managedRoot;
    }

    ObjectNode listSchemas(Map<String, String> query) {
        return page("schemas", schemas, query);
    }

    ObjectNode listTables(Map<String, String> query) {
        String schema = query.get("schema_name");
        schema(schema);
        TreeMap<String, ObjectNode> listed = new TreeMap<>();
        tables.subMap(schema + ".", schema + "/").forEach((name, table) -> listed.put(name, table.info.deepCopy()));
        if (query.get("omit_columns").equals("true")) {
            listed.values().forEach(info -> info.putArray("columns"));
        }
        return page("tables", listed, query);
    }

    /** A full page names a next one, which may be empty. */
    private static ObjectNode page(String kind, TreeMap<String, ObjectNode> all, Map<String, String> query) {
        if (!query.get("catalog_name").equals("main")) {
            throw new Refusal(404, "CATALOG_NOT_FOUND", "Catalog not found: " + query.get("catalog_name"));
        }
        List<String> names = all.tailMap(query.getOrDefault("page_token", ""), false).keySet().stream()
                .limit(PAGE_SIZE)
                .toList();
        ObjectNode page =
                LogJson.newObject().put("next_page_token", names.size() == PAGE_SIZE ? names.getLast() : null);
        names.stream().map(all::get).forEach(page.putArray(kind)::add);
        return page;
    }

    ObjectNode schema(String name) {
        if (denied.contains(name)) {
            throw new Refusal(403, "PERMISSION_DENIED", "Access denied");
        }
        return Optional.ofNullable(schemas.get(name))
                .orElseThrow(() -> new Refusal(404, "SCHEMA_NOT_FOUND", "Schema not found: " + name));
    }

    ObjectNode createSchema(ObjectNode schema) {
        if (schemas.putIfAbsent(schema.path("name").asText(), schema) != null) {
            throw new Refusal(400, "SCHEMA_ALREADY_EXISTS", "Schema already exists");
        }
        return schema;
    }

    ObjectNode renameSchema(String from, String to) {
        ObjectNode renamed = createSchema(schema(from).deepCopy().put("name", to));
        schemas.remove(from);
        for (String name : List.copyOf(tables.subMap(from + ".", from + "/").keySet())) {
            tables.put(to + name.substring(from.length()), tables.remove(name));
        }
        return renamed;
    }

    void dropSchema(String name) {
        schema(name);
        if (!tables.subMap(name + ".", name + "/").isEmpty()) {
            throw new Refusal(400, "FAILED_PRECONDITION", "Cannot delete schema with tables");
        }
        schemas.remove(name);
    }

    ObjectNode info(String name) {
        return table(name).info;
    }

    private Table table(String name) {
        return Optional.ofNullable(tables.get(name))
                .orElseThrow(() -> new Refusal(404, "NoSuchTableException", "Table not found: " + name));
    }

    String locationOf(String id) {
        return Optional.ofNullable(locations.get(id))
                .orElseThrow(() -> new Refusal(404, "NoSuchTableException", "No table has the id " + id));
    }

    ObjectNode create(String schema, ObjectNode info) {
        String name = info.path("name").asText();
        checkFree(schema, name);
        if (!info.has("table_id")) {
            info.put("table_id", UUID.randomUUID().toString());
        }
        locations.put(
                info.path("table_id").asText(), info.path("storage_location").asText());
        tables.put(schema + "." + name, new Table(info));
        return info;
    }

    private void checkFree(String schema, String name) {
        schema(schema);
        if (!name.matches("[a-zA-Z0-9_@-]+")) {
            throw new Refusal(
                    400,
                    "INVALID_ARGUMENT",
                    "Name cannot contain a period, space, forward-slash, or control characters");
        }
        if (tables.containsKey(schema + "." + name)) {
            throw new Refusal(409, "AlreadyExistsException", "Table already exists: " + name);
        }
    }

    ObjectNode stage(String schema, String name) {
        checkFree(schema, name);
        String id = UUID.randomUUID().toString();
        locations.put(id, managedRoot + "/tables/" + id);
        ObjectNode staging = LogJson.newObject().put("table-id", id).put("location", locations.get(id));
        ObjectNode protocol = staging.putObject("required-protocol");
        for (String side : List.of("reader-features", "writer-features")) {
            protocol.putArray(side)
                    .add("catalogManaged")
                    .add("v2Checkpoint")
                    .add("vacuumProtocolCheck")
                    .add("deletionVectors");
        }
        protocol.withArrayProperty("writer-features").add("inCommitTimestamp");
        staging.putObject("required-properties")
                .put("delta.checkpointPolicy", "v2")
                .put("delta.checkpoint.writeStatsAsJson", "true")
                .put("delta.checkpoint.writeStatsAsStruct", "true")
                .put("delta.enableDeletionVectors", "true")
                .put("delta.enableInCommitTimestamps", "true")
                .put("io.unitycatalog.tableId", id);
        return staging;
    }

    ObjectNode createDelta(String schema, JsonNode request) {
        ObjectNode info = LogJson.newObject()
                .put("name", request.path("name").asText())
                .put("table_type", request.path("table-type").asText())
                .put("data_source_format", "DELTA")
                .put("storage_location", request.path("location").asText())
                .put("comment", request.path("comment").textValue());
        info.set("properties", request.path("properties").deepCopy());
        Table table = new Table(info);
        setColumns(table, request.path("columns"));
        setProtocol(table, request.path("protocol"));
        if (info.path("table_type").asText().equals("MANAGED")) {
            String id = table.properties().path("io.unitycatalog.tableId").asText();
            if (!locationOf(id).equals(info.path("storage_location").asText()) || !isManaged(table)) {
                throw new Refusal(400, "InvalidParameterValueException", "Not what the staging table asked for");
            }
            info.put("table_id", id);
        }
        create(schema, info);
        return load(schema + "." + info.path("name").asText());
    }

    void rename(String schema, String from, String to) {
        Table table = table(schema + "." + from);
        checkFree(schema, to);
        tables.remove(schema + "." + from);
        table.info.put("name", to);
        tables.put(schema + "." + to, table);
    }

    void drop(String name) {
        locations.remove(info(name).path("table_id").asText());
        tables.remove(name);
    }

    ObjectNode load(String name) {
        Table table = table(name);
        if (!table.info.path("data_source_format").asText().equals("DELTA")) {
            throw new Refusal(400, "UnsupportedTableFormatException", "Table is not a Delta table: " + name);
        }
        ObjectNode answer = LogJson.newObject();
        answer.putObject("metadata")
                .put("etag", "etag-" + table.changes)
                .put("table-uuid", table.info.path("table_id").asText())
                .put("table-type", table.info.path("table_type").asText())
                .put("location", table.info.path("storage_location").asText())
                .set("properties", table.properties());
        answer.putArray("commits")
                .addAll(table.commits
                        .tailMap(table.published, false)
                        .descendingMap()
                        .values());
        allowed.forEach(answer.putArray("allowed-maintenance-operations")::add);
        return isManaged(table) ? answer.put("latest-table-version", table.latest()) : answer;
    }

    ObjectNode update(String name, JsonNode request) {
        Table table = table(name);
        for (JsonNode requirement : request.path("requirements")) {
            if (!requirement.path("uuid").equals(table.info.path("table_id"))
                    && !requirement.path("etag").asText().equals("etag-" + table.changes)) {
                throw new Refusal(
                        409,
                        "UpdateRequirementConflictException",
                        requirement.path("type").asText() + " failed");
            }
        }
        Map<String, JsonNode> updates = Maps.uniqueIndex(
                request.path("updates"), update -> update.path("action").asText());
        if (updates.containsKey("add-commit")
                && !addCommit(table, updates.get("add-commit").path("commit"))) {
            return load(name);
        }
        updates.forEach((action, update) -> {
            switch (action) {
                case "set-latest-backfilled-version" ->
                    table.published = Math.max(
                            table.published,
                            update.path("latest-published-version").asLong());
                case "set-columns" -> setColumns(table, update.path("columns"));
                case "set-protocol" -> setProtocol(table, update.path("protocol"));
                case "set-table-comment" -> table.info.set("comment", update.path("comment"));
                case "set-properties" -> table.properties().setAll((ObjectNode) update.path("updates"));
                case "remove-properties" ->
                    update.path("removals").forEach(key -> table.properties().remove(key.asText()));
                case "update-metadata-snapshot-version" ->
                    table.properties()
                            .put(
                                    "delta.lastUpdateVersion",
                                    update.path("last-commit-version").asText());
                case "add-commit", "set-partition-columns", "set-domain-metadata", "remove-domain-metadata" -> {}
                default -> throw new Refusal(400, "BadRequestException", "Unknown update action: " + action);
            }
        });
        table.changes++;
        return load(name);
    }

    /** Returns false for a commit that it has already. */
    private boolean addCommit(Table table, JsonNode commit) {
        long version = commit.path("version").asLong();
        if (table.commits.containsKey(version)
                && table.commits.get(version).path("file-name").equals(commit.path("file-name"))) {
            return false;
        }
        if (version <= table.latest()) {
            throw new Refusal(409, "CommitVersionConflictException", "Commit version already accepted");
        }
        if (version > table.latest() + 1) {
            throw new Refusal(400, "InvalidParameterValueException", "Commit version must be the next version");
        }
        if (table.latest() - table.published >= maxUnpublished) {
            throw new Refusal(429, "ResourceExhaustedException", "Max number of commits per table reached");
        }
        table.commits.put(version, commit);
        return true;
    }

    private static boolean isManaged(Table table) {
        return table.properties().has("delta.feature.catalogManaged");
    }

    private static void setProtocol(Table table, JsonNode protocol) {
        protocol.path("writer-features")
                .forEach(feature -> table.properties().put("delta.feature." + feature.asText(), "supported"));
    }

    private static void setColumns(Table table, JsonNode struct) {
        ArrayNode columns = table.info.putArray("columns");
        for (JsonNode field : struct.path("fields")) {
            if (field.findValue("elementType") != null || field.findValue("keyType") != null) {
                throw new Refusal(400, "InvalidParameterValueException", "The Delta API spells a type with hyphens");
            }
            String json = Pattern.compile("\"(element|key|value|contains|value-contains)-(type|null)\":")
                    .matcher(field.toString())
                    .replaceAll(key -> CaseFormat.LOWER_HYPHEN.to(CaseFormat.LOWER_CAMEL, key.group()));
            columns.add(LogJson.newObject()
                    .put("name", field.path("name").asText())
                    .put("position", columns.size())
                    .put("type_json", json));
        }
    }
}
