package dev.sluice.plugin.unity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sluice.log.json.LogJson;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.unity.StubCatalog.Refusal;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Unity Catalog on loopback, with what the real server cannot be made to do: tokens that expire, credentials that expire and
 * have a scope, refusals, and a fault at any call. A call is named by its method and path, as in {@code GET tables/main.s.t}.
 */
public final class UnityStub implements AutoCloseable {
    public static final String CLIENT_SECRET = "secret of the client";
    /** The call that adds a commit, in the place of a path. */
    public static final String COMMIT = "POST commit";
    /** Likewise the call that reports published commits. */
    public static final String REPORT = "POST report";

    private static final String API = "/api/2.1/unity-catalog/";
    private static final String DELTA = "delta/v1/catalogs/main/schemas/";

    static {
        // Otherwise each answer waits for the client to acknowledge its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    private final Path root;
    private final StubCatalog catalog;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final List<String> calls = new ArrayList<>();
    private final List<Planned> faults = new ArrayList<>();
    private final Map<String, Instant> tokens = new HashMap<>();
    private final Map<String, Grant> grants = new HashMap<>();
    private final Map<String, Predicate<Grant>> revoked = new HashMap<>();
    private boolean needsToken;
    private volatile Instant now = Instant.now();

    /** @param status 0 to close the connection, and 200 for a page that is no JSON */
    public record Fault(int status, boolean takesEffect) {
        public static final Fault NO_ANSWER = new Fault(0, false);
        public static final Fault LOST_ANSWER = new Fault(0, true);
        /** As by a proxy, which passes on the second answer. */
        public static final Fault SENT_TWICE = new Fault(-1, true);

        public static Fault of(int status) {
            return new Fault(status, false);
        }
    }

    private record Planned(String call, Fault fault, AtomicInteger times) {}

    /** What one vended secret allows. */
    public record Grant(String folder, boolean writes, Instant expiry) {}

    /** Managed tables lie on the local disk. */
    public UnityStub() {
        this(Optional.empty());
    }

    UnityStub(Optional<String> managedRoot) {
        try {
            root = Files.createTempDirectory(
                    Files.createDirectories(Path.of("target", "lakes").toAbsolutePath()), "unity");
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        catalog = new StubCatalog(managedRoot.orElse("file://" + root.resolve("managed")));
        catalog.createSchema(LogJson.newObject().put("name", "s"));
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    public String uri() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** A new Trino catalog, which is to the connector a cluster of its own. The schema {@code s} exists. */
    public Lake lake() {
        return lake(Map.of(), UnaryOperator.identity());
    }

    public Lake lake(Map<String, String> properties, UnaryOperator<TrinoFileSystem> fileSystem) {
        return Lake.ofCatalog(
                root,
                ImmutableMap.<String, String>builder()
                        .put("hive.metastore", "unity")
                        .put("unity.uri", uri())
                        .put("unity.catalog", "main")
                        .put("fs.local.enabled", "true")
                        .put("local.location", "/")
                        .put("delta.register-table-procedure.enabled", "true")
                        .putAll(properties)
                        .buildKeepingLast(),
                fileSystem);
    }

    /** The kinds of maintenance that it allows, by the API's names. */
    public void allow(String... operations) {
        catalog.allowed = List.of(operations);
    }

    /** The schema is listed, but can be neither read nor listed itself. */
    void deny(String schema) {
        catalog.denied = Set.of(schema);
    }

    /** The most unpublished commits that a table may have. */
    public void limit(int commits) {
        catalog.maxUnpublished = commits;
    }

    /** @param call a regular expression for the whole name of a call */
    public synchronized void fail(String call, Fault fault, int times) {
        faults.add(new Planned(call, fault, new AtomicInteger(times)));
    }

    public void failAlways(String call, int status) {
        fail(call, Fault.of(status), Integer.MAX_VALUE);
    }

    /** Refuses such credentials for a table of the schema {@code s}, which it still describes. */
    synchronized void revoke(String table, Predicate<Grant> refused) {
        revoked.put(info(table).path("storage_location").asText(), refused);
    }

    public synchronized void heal() {
        revoked.clear();
        faults.clear();
    }

    /** The calls since this was last asked. */
    public synchronized List<String> drainCalls() {
        List<String> made = List.copyOf(calls);
        calls.clear();
        return made;
    }

    /** From now on it takes only this token, and those that it gives for client credentials. */
    public synchronized void requireToken(String token) {
        needsToken = true;
        tokens.clear();
        tokens.put(token, Instant.MAX);
    }

    /** The clock by which tokens and credentials expire after ten minutes. It stands still. */
    public InstantSource clock() {
        return () -> now;
    }

    public synchronized void advance(Duration time) {
        now = now.plus(time);
    }

    /** Empty for a secret that it has not vended, or that has expired. */
    public synchronized Optional<Grant> grant(String secret) {
        return Optional.ofNullable(grants.get(secret)).filter(grant -> now.isBefore(grant.expiry()));
    }

    /** A call of another client's, past tokens and faults. The body is JSON with single quotes. */
    public synchronized JsonNode call(String call, String body) {
        try {
            return answer(call, Map.of(), LogJson.MAPPER.readTree(body.replace('\'', '"')))
                    .deepCopy();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A table of the schema {@code s}, as the general API shows it. */
    public JsonNode info(String table) {
        return call("GET tables/main.s." + table, "");
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String call = exchange.getRequestMethod() + " "
                    + exchange.getRequestURI().getPath().replace(API, "");
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            String name = body.contains("\"add-commit\"")
                    ? COMMIT
                    : body.contains("\"set-latest-backfilled-version\"") ? REPORT : call;
            String authorization = Objects.toString(exchange.getRequestHeaders().getFirst("Authorization"), "");
            int status = 200;
            String text = "";
            synchronized (this) {
                calls.add(name);
                Optional<Fault> fault = faults.stream()
                        .filter(planned ->
                                name.matches(planned.call()) && planned.times().getAndDecrement() > 0)
                        .map(Planned::fault)
                        .findFirst();
                try {
                    if (fault.equals(Optional.of(Fault.SENT_TWICE))) {
                        answer(call, authorization, exchange.getRequestURI().getRawQuery(), body);
                        fault = Optional.empty();
                    }
                    if (fault.map(Fault::takesEffect).orElse(true)) {
                        text = answer(
                                        call,
                                        authorization,
                                        exchange.getRequestURI().getRawQuery(),
                                        body)
                                .toString();
                    }
                    if (fault.isPresent()) {
                        // A careless server repeats the header.
                        throw new Refusal(fault.get().status(), "PlannedException", "Planned for " + authorization);
                    }
                } catch (Refusal refusal) {
                    status = refusal.status;
                    ObjectNode error = LogJson.newObject()
                            .put(call.contains(" delta/") ? "type" : "error_code", refusal.type)
                            .put("message", refusal.getMessage());
                    text = status == 200
                            ? "<html>"
                            : (call.contains(" delta/") ? LogJson.newObject().set("error", error) : error).toString();
                }
            }
            // As servers differ: only that of tokens names its scheme.
            if (status == 401 && call.equals("POST /token")) {
                exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"tokens\"");
            }
            if (status == 429) {
                exchange.getResponseHeaders().set("Retry-After", "0");
            }
            if (status != 0) {
                exchange.sendResponseHeaders(status, text.getBytes(UTF_8).length);
                exchange.getResponseBody().write(text.getBytes(UTF_8));
            }
        }
    }

    private JsonNode answer(String call, String authorization, String query, String body) throws IOException {
        if (call.equals("POST /token")) {
            String expected = "Basic "
                    + Base64.getEncoder()
                            .encodeToString(("sluice:" + URLEncoder.encode(CLIENT_SECRET, UTF_8)).getBytes(UTF_8));
            if (!authorization.equals(expected) || !body.equals("grant_type=client_credentials&scope=all-apis")) {
                throw new Refusal(401, "invalid_client", "Not known: " + authorization);
            }
            String token = "secret-token-" + UUID.randomUUID();
            tokens.put(token, now.plusSeconds(600));
            return LogJson.newObject().put("access_token", token).put("expires_in", 600);
        }
        if (needsToken && !now.isBefore(tokens.getOrDefault(authorization.replace("Bearer ", ""), Instant.MIN))) {
            throw new Refusal(401, "UNAUTHENTICATED", "Not taken: " + authorization);
        }
        Map<String, String> parameters = query == null
                ? Map.of()
                : Maps.transformValues(
                        Splitter.on('&').withKeyValueSeparator('=').split(query),
                        value -> URLDecoder.decode(value, UTF_8));
        return answer(call, parameters, LogJson.MAPPER.readTree(body));
    }

    private JsonNode answer(String call, Map<String, String> query, JsonNode body) {
        List<String> parts = Splitter.onPattern("[ /]").splitToList(call.replace(DELTA, "delta/"));
        String name = parts.getLast().replaceFirst("^main\\.", "");
        if (call.contains(DELTA)) {
            return answerDelta(parts.getFirst(), parts.get(2), parts.subList(3, parts.size()), query, body);
        }
        switch (parts.get(0) + " " + parts.get(1) + (parts.size() > 2 ? "/" : "")) {
            case "DELETE schemas/" -> catalog.dropSchema(name);
            case "DELETE tables/" -> catalog.drop(name);
            default -> {
                return answerGeneral(parts, name, query, body);
            }
        }
        return LogJson.newObject();
    }

    private JsonNode answerGeneral(List<String> parts, String name, Map<String, String> query, JsonNode body) {
        boolean writes = !body.path("operation").asText().endsWith("READ");
        return switch (parts.get(0) + " " + parts.get(1) + (parts.size() > 2 ? "/" : "")) {
            case "GET schemas" -> catalog.listSchemas(query);
            case "GET schemas/" -> catalog.schema(name);
            case "POST schemas" -> catalog.createSchema((ObjectNode) body);
            case "PATCH schemas/" ->
                catalog.renameSchema(name, body.path("new_name").asText());
            case "GET tables" -> catalog.listTables(query);
            case "GET tables/" -> catalog.info(name);
            case "POST tables" -> catalog.create(body.path("schema_name").asText(), (ObjectNode) body);
            case "GET delta/" -> deltaCredentials(catalog.locationOf(parts.get(4)), true);
            case "POST temporary-table-credentials" ->
                credentials(catalog.locationOf(body.path("table_id").asText()), writes);
            case "POST temporary-path-credentials" ->
                pathCredentials(body.path("url").asText(), writes);
            default -> throw new Refusal(404, "", "");
        };
    }

    private JsonNode answerDelta(
            String method, String schema, List<String> path, Map<String, String> query, JsonNode body) {
        if (path.size() == 1) {
            return path.getFirst().equals("tables")
                    ? catalog.createDelta(schema, body)
                    : catalog.stage(schema, body.path("name").asText());
        }
        String table = schema + "." + path.get(1);
        switch (path.size() == 3 ? path.getLast() : method) {
            case "rename" ->
                catalog.rename(schema, path.get(1), body.path("new-name").asText());
            case "DELETE" -> catalog.drop(table);
            case "credentials" -> {
                return deltaCredentials(
                        catalog.info(table).path("storage_location").asText(),
                        query.get("operation").equals("READ_WRITE"));
            }
            default -> {
                return method.equals("GET") ? catalog.load(table) : catalog.update(table, body);
            }
        }
        return LogJson.newObject();
    }

    /** The same secret stands in the place of each cloud's. */
    private String vend(String folder, boolean writes) {
        String secret = "secret-grant-" + UUID.randomUUID();
        Grant grant = new Grant(folder, writes, now.plusSeconds(600));
        revoked.forEach((table, refused) -> {
            if ((folder + "/").startsWith(table + "/") && refused.test(grant)) {
                throw new Refusal(403, "PERMISSION_DENIED", "Access denied");
            }
        });
        grants.put(secret, grant);
        return secret;
    }

    private ObjectNode deltaCredentials(String folder, boolean writes) {
        String secret = vend(folder, writes);
        ObjectNode answer = LogJson.newObject();
        answer.putArray("storage-credentials")
                .addObject()
                .put("prefix", folder)
                .put("expiration-time-ms", grants.get(secret).expiry().toEpochMilli())
                .putObject("config")
                .put("s3.access-key-id", "id")
                .put("s3.secret-access-key", secret)
                .put("s3.session-token", secret)
                .put("azure.sas-token", "sig=" + secret)
                .put("gcs.oauth-token", secret);
        return answer;
    }

    private ObjectNode pathCredentials(String folder, boolean writes) {
        if (folder.startsWith(catalog.managedRoot) || catalog.managedRoot.startsWith(folder + "/")) {
            throw new Refusal(400, "INVALID_ARGUMENT", "Input path overlaps with managed storage");
        }
        return credentials(folder, writes);
    }

    private ObjectNode credentials(String folder, boolean writes) {
        String secret = vend(folder, writes);
        ObjectNode answer = LogJson.newObject()
                .put("expiration_time", grants.get(secret).expiry().toEpochMilli());
        answer.putObject("aws_temp_credentials")
                .put("access_key_id", "id")
                .put("secret_access_key", secret)
                .put("session_token", secret);
        answer.putObject("azure_user_delegation_sas").put("sas_token", "sig=" + secret);
        answer.putObject("gcp_oauth_token").put("oauth_token", secret);
        return answer;
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
