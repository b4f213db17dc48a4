package dev.sluice.plugin.unity.api;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.inject.Inject;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.table.TableRequirements;
import dev.sluice.metastore.TableEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The calls that list, find, make, rename and delete schemas, tables and views. */
public final class NamesApi {
    /** By this property a retry knows the schema or view that its first attempt has made. */
    private static final String QUERY_ID = "trino_query_id";

    private final Requests requests;
    private final Addresses addresses;

    /** @param location where its managed tables go, if it has a place of its own */
    public record Schema(Optional<String> location, Map<String, String> properties) {}

    /** A place for a managed table, which has no name yet. */
    public record Staging(String id, String location, TableRequirements requirements) {}

    private record Page<T>(List<T> items, Optional<String> next) {}

    @Inject
    public NamesApi(Requests requests, UnityConfig config) {
        this.requests = requests;
        this.addresses = new Addresses(config.getCatalog());
    }

    public List<String> listSchemas() {
        return list(
                "list the schemas of " + addresses.catalog(),
                "schemas",
                "",
                (call, json) -> Definitions.text(json.path("name")).orElseThrow(call::unreadable));
    }

    /** Empty if there is no such schema. */
    public Optional<List<UnityTable>> listTables(String schema, boolean withColumns) {
        return ifFound(() -> list(
                "list the tables of %s.%s".formatted(addresses.catalog(), schema),
                "tables",
                "&schema_name=%s&omit_columns=%s".formatted(Urls.parameter(schema), !withColumns),
                (call, json) -> UnityTable.ofGeneral(call, schema, json)));
    }

    private <T> List<T> list(String purpose, String kind, String filter, BiFunction<Call, JsonNode, T> reader) {
        String path = kind + "?catalog_name=" + Urls.parameter(addresses.catalog()) + filter;
        List<T> items = new ArrayList<>();
        Set<String> tokens = new HashSet<>();
        Call call = Call.get(purpose, path);
        while (true) {
            Call asked = call;
            Page<T> page = requests.repeatable(
                    asked,
                    json -> new Page<>(
                            json.path(kind)
                                    .valueStream()
                                    .map(item -> reader.apply(asked, item))
                                    .toList(),
                            Definitions.text(json.path("next_page_token"))));
            items.addAll(page.items());
            if (page.next().isEmpty()) {
                return items;
            }
            if (!tokens.add(page.next().get())) {
                throw call.unreadable();
            }
            call = Call.get(
                    purpose, path + "&page_token=" + Urls.parameter(page.next().get()));
        }
    }

    public Optional<Schema> getSchema(String name) {
        return ifFound(() -> requests.repeatable(
                Call.get("read the schema " + name, addresses.schema(name)),
                json -> new Schema(
                        Definitions.text(json.path("storage_root")).map(Urls::toLocation),
                        Definitions.texts(json.path("properties")))));
    }

    public void createSchema(String name, Optional<String> location, String queryId) {
        ObjectNode body = LogJson.newObject().put("name", name).put("catalog_name", addresses.catalog());
        body.putObject("properties").put(QUERY_ID, queryId);
        location.ifPresent(root -> body.put("storage_root", Urls.fromLocation(root)));
        requests.change(
                Call.post("create the schema " + name, "schemas", body),
                () -> getSchema(name)
                        .filter(schema -> queryId.equals(schema.properties().get(QUERY_ID)))
                        .isPresent());
    }

    public void deleteSchema(String name) {
        requests.change(
                Call.delete("drop the schema " + name, addresses.schema(name)),
                () -> getSchema(name).isEmpty());
    }

    public void renameSchema(String from, String to) {
        requests.change(
                new Call(
                        "rename the schema " + from,
                        "PATCH",
                        addresses.schema(from),
                        Optional.of(LogJson.newObject().put("new_name", to))),
                () -> getSchema(from).isEmpty() && getSchema(to).isPresent());
    }

    /** Through the general API, which knows every kind of table and no commits. */
    public Optional<UnityTable> getTable(String schema, String name) {
        Call call = Call.get("read " + addresses.fullName(schema, name), addresses.table(schema, name));
        return ifFound(() -> requests.repeatable(call, json -> UnityTable.ofGeneral(call, schema, json)));
    }

    /** For what is likely a Delta table, whose unpublished commits then come with the same request. */
    public Optional<UnityTable> loadTable(String schema, String name) {
        Call call = Call.get("load " + addresses.fullName(schema, name), addresses.deltaTable(schema, name));
        try {
            return ifFound(() -> requests.repeatable(call, json -> UnityTable.ofDelta(call, schema, name, json)));
        } catch (UnityException e) {
            if (e.is("UnsupportedTableFormatException")) {
                return getTable(schema, name);
            }
            throw e;
        }
    }

    /** A second attempt only reserves a second place. */
    public Staging stage(String schema, String name) {
        Call call = Call.post(
                "reserve a place for " + addresses.fullName(schema, name),
                addresses.deltaSchema(schema) + "/staging-tables",
                LogJson.newObject().put("name", name));
        try {
            return requests.repeatable(
                    call,
                    json -> new Staging(
                            Definitions.text(json.path("table-id")).orElseThrow(call::unreadable),
                            Definitions.text(json.path("location"))
                                    .map(Urls::toLocation)
                                    .orElseThrow(call::unreadable),
                            new TableRequirements(
                                    Stream.of("reader-features", "writer-features")
                                            .flatMap(side -> json.path("required-protocol")
                                                    .path(side)
                                                    .valueStream())
                                            .map(JsonNode::asText)
                                            .collect(toImmutableSet()),
                                    Definitions.texts(json.path("required-properties")))));
        } catch (UnityException e) {
            throw e.asRefusal();
        }
    }

    /** @param committedMillis the time of the header's version */
    public void createTable(String schema, String name, TableEntry entry, TableHeader header, long committedMillis) {
        String url = Urls.fromLocation(entry.location());
        ObjectNode body = Definitions.newTable(header)
                .put("name", name)
                .put("location", url)
                .put("table-type", entry.managed() ? "MANAGED" : "EXTERNAL")
                .put("last-commit-timestamp-ms", committedMillis);
        entry.view()
                .map(Definitions::viewProperties)
                .ifPresent(parts -> parts.forEach(body.withObjectProperty("properties")::put));
        requests.change(
                Call.post(
                        "create " + addresses.fullName(schema, name), addresses.deltaSchema(schema) + "/tables", body),
                () -> getTable(schema, name).flatMap(UnityTable::location).equals(Optional.of(Urls.toLocation(url))));
    }

    /** @param view what the general API takes, but for the names */
    public void createView(String schema, String name, ObjectNode view, String queryId) {
        ObjectNode body = view.deepCopy()
                .put("name", name)
                .put("catalog_name", addresses.catalog())
                .put("schema_name", schema)
                .put("table_type", "VIEW");
        body.withObjectProperty("properties").put(QUERY_ID, queryId);
        requests.change(
                Call.post("create the view " + addresses.fullName(schema, name), "tables", body),
                () -> getTable(schema, name)
                        .filter(made -> queryId.equals(made.properties().get(QUERY_ID)))
                        .isPresent());
    }

    /** The call takes only a name, so the caller first makes sure that it still stands for this table. */
    public void delete(UnityTable table) {
        String path = table.kind() == UnityTable.Kind.DELTA
                ? addresses.deltaTable(table.schema(), table.name())
                : addresses.table(table.schema(), table.name());
        requests.change(
                Call.delete("drop " + addresses.fullName(table.schema(), table.name()), path),
                () -> !isNamed(table, table.name()));
    }

    /** Likewise. Only a Delta table can be renamed, and only within its schema. */
    public void rename(UnityTable table, String to) {
        requests.change(
                Call.post(
                        "rename " + addresses.fullName(table.schema(), table.name()),
                        addresses.deltaTable(table.schema(), table.name()) + "/rename",
                        LogJson.newObject().put("new-name", to)),
                () -> isNamed(table, to));
    }

    public boolean isNamed(UnityTable table, String name) {
        return getTable(table.schema(), name)
                .filter(found -> found.id().equals(table.id()))
                .isPresent();
    }

    private static <T> Optional<T> ifFound(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (UnityException e) {
            if (e.isNotFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
