package dev.sluice.plugin.metastore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sluice.log.json.LogJson;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Glue's catalog on loopback: it pages, folds names to lower case, checks versions and drops a schema with its tables. */
public final class GlueServer implements AutoCloseable {
    private static final int PAGE_SIZE = 4;

    private final HttpServer server;
    private final Map<String, ObjectNode> databases = new ConcurrentSkipListMap<>();
    private final Map<String, ObjectNode> tables = new ConcurrentSkipListMap<>();
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private volatile Consumer<String> beforeCall = _ -> {};

    /** An error of the service, by its type. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        Refusal(String type) {
            super(type);
        }
    }

    public GlueServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.start();
    }

    public String address() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    /** What points a Glue client here. */
    public Map<String, String> clientProperties() {
        return Map.of(
                "hive.metastore.glue.endpoint-url",
                "http://" + address(),
                "hive.metastore.glue.region",
                "us-east-1",
                "hive.metastore.glue.aws-access-key",
                "sluice",
                "hive.metastore.glue.aws-secret-key",
                "sluice-secret");
    }

    /** The tables by {@code schema.table}. */
    Map<String, ObjectNode> tables() {
        return tables;
    }

    List<String> calls() {
        return calls;
    }

    void beforeCall(Consumer<String> action) {
        beforeCall = action;
    }

    void put(String schema, JsonNode input) {
        String key = key(schema, input.get("Name").asText());
        int version = tables.containsKey(key) ? tables.get(key).get("VersionId").asInt() + 1 : 0;
        ObjectNode table = input.deepCopy();
        tables.put(
                key,
                table.put("Name", lower(input.get("Name").asText()))
                        .put("DatabaseName", lower(schema))
                        .put("VersionId", Integer.toString(version)));
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String call = exchange.getRequestHeaders().getFirst("X-Amz-Target").replace("AWSGlue.", "");
            JsonNode request = LogJson.MAPPER.readTree(exchange.getRequestBody());
            ObjectNode response = LogJson.newObject();
            int status = 200;
            try {
                calls.add(call);
                beforeCall.accept(call);
                answer(call, request, response);
            } catch (Refusal e) {
                status = 400;
                response.removeAll().put("__type", e.getMessage()).put("Message", e.getMessage());
            }
            byte[] body = LogJson.MAPPER.writeValueAsBytes(response);
            // On a kept connection each answer would wait for a delayed acknowledgement.
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private void answer(String call, JsonNode request, ObjectNode response) {
        String schema = lower(request.path("DatabaseName").asText());
        String name = lower(request.path("Name").asText());
        JsonNode input = request.path("TableInput");
        String inputKey = key(schema, input.path("Name").asText());
        switch (call) {
            case "GetDatabases" -> page(List.copyOf(databases.values()), request, response, "DatabaseList");
            case "GetDatabase" -> response.set("Database", found(databases.get(name)));
            case "CreateDatabase" -> {
                ObjectNode database = request.get("DatabaseInput").deepCopy();
                refuseIf(
                        databases.putIfAbsent(lower(database.get("Name").asText()), database) != null,
                        "AlreadyExistsException");
            }
            case "DeleteDatabase" -> {
                found(databases.remove(name));
                tables.keySet().removeIf(key -> key.startsWith(name + "."));
            }
            case "GetTables" -> {
                found(databases.get(schema));
                page(
                        List.copyOf(Maps.filterKeys(tables, key -> key.startsWith(schema + "."))
                                .values()),
                        request,
                        response,
                        "TableList");
            }
            case "GetTable" -> response.set("Table", found(tables.get(key(schema, name))));
            case "CreateTable" -> {
                found(databases.get(schema));
                refuseIf(tables.containsKey(inputKey), "AlreadyExistsException");
                put(schema, input);
            }
            case "UpdateTable" -> {
                JsonNode version = found(tables.get(inputKey)).get("VersionId");
                refuseIf(
                        request.has("VersionId") && !request.get("VersionId").equals(version),
                        "ConcurrentModificationException");
                put(schema, input);
            }
            case "DeleteTable" -> found(tables.remove(key(schema, name)));
            default -> throw new Refusal("InvalidInputException");
        }
    }

    private static void page(List<ObjectNode> all, JsonNode request, ObjectNode response, String field) {
        int start = request.path("NextToken").asInt(0);
        int end = Math.min(all.size(), start + PAGE_SIZE);
        response.putArray(field).addAll(all.subList(start, end));
        if (end < all.size()) {
            response.put("NextToken", Integer.toString(end));
        }
    }

    private static ObjectNode found(ObjectNode entity) {
        refuseIf(entity == null, "EntityNotFoundException");
        return entity;
    }

    private static void refuseIf(boolean condition, String type) {
        if (condition) {
            throw new Refusal(type);
        }
    }

    private static String key(String schema, String table) {
        return lower(schema + "." + table);
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
