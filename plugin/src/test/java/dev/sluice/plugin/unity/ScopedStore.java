package dev.sluice.plugin.unity;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The bucket {@code s3://lake} in memory, which allows each request only what the stub has vended its credentials for. */
final class ScopedStore implements AutoCloseable {
    private static final Pattern KEY = Pattern.compile("<Key>(.*?)</Key>");

    private final UnityStub unity;
    private final HttpServer server;
    private final TreeMap<String, Stored> objects = new TreeMap<>();
    private final List<String> denials = new ArrayList<>();

    /** @param content one character for each byte, as are all bodies here */
    private record Stored(String content, Instant modified) {}

    private record Reply(int status, String body) {
        static Reply error(int status, String code) {
            return new Reply(status, "<Error><Code>%s</Code></Error>".formatted(code));
        }
    }

    ScopedStore(UnityStub unity) throws IOException {
        this.unity = unity;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::serve);
        server.start();
    }

    /** The keys among them are good for nothing. */
    Map<String, String> catalogProperties() {
        return Map.of(
                "fs.s3.enabled", "true",
                "s3.endpoint", "http://127.0.0.1:" + server.getAddress().getPort(),
                "s3.region", "us-east-1",
                "s3.path-style-access", "true",
                "s3.aws-access-key", "unused",
                "s3.aws-secret-key", "unused");
    }

    synchronized List<String> denials() {
        return List.copyOf(denials);
    }

    synchronized List<String> dataFiles(String location) {
        return objects.keySet().stream()
                .filter(key -> ("s3://lake/" + key).startsWith(location + "/") && !key.contains("_delta_log"))
                .toList();
    }

    private synchronized void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Reply reply = answer(exchange);
            boolean isEmpty =
                    reply.body().isEmpty() || exchange.getRequestMethod().equals("HEAD");
            exchange.getResponseHeaders()
                    .set("Content-Length", Integer.toString(reply.body().length()));
            exchange.sendResponseHeaders(
                    reply.status(), isEmpty ? -1 : reply.body().length());
            if (!isEmpty) {
                exchange.getResponseBody().write(reply.body().getBytes(ISO_8859_1));
            }
        }
    }

    private Reply answer(HttpExchange exchange) throws IOException {
        String method = exchange.getRequestMethod();
        String body = body(exchange);
        Map<String, String> query = new HashMap<>();
        for (String pair :
                Objects.toString(exchange.getRequestURI().getRawQuery(), "").split("&")) {
            query.put(pair.replaceFirst("=.*", ""), URLDecoder.decode(pair.replaceFirst("[^=]*=?", ""), UTF_8));
        }
        String key =
                query.getOrDefault("prefix", exchange.getRequestURI().getPath().replaceFirst("/lake/?", ""));
        List<String> keys = query.containsKey("delete")
                ? KEY.matcher(body).results().map(found -> found.group(1)).toList()
                : List.of(key);
        if (unity.grant(header(exchange, "X-Amz-Security-Token"))
                .filter(grant -> grant.writes() || method.equals("GET") || method.equals("HEAD"))
                .filter(grant -> keys.stream().allMatch(each -> ("s3://lake/" + each).startsWith(grant.folder() + "/")))
                .isEmpty()) {
            denials.add(method + " " + keys);
            return Reply.error(403, "AccessDenied");
        }
        return switch (method) {
            case "PUT" -> {
                if (header(exchange, "If-None-Match").equals("*") && objects.containsKey(key)) {
                    yield Reply.error(412, "PreconditionFailed");
                }
                objects.put(key, new Stored(body, Instant.now()));
                yield new Reply(200, "");
            }
            case "DELETE", "POST" -> {
                keys.forEach(objects::remove);
                yield new Reply(200, "<DeleteResult/>");
            }
            default -> query.containsKey("list-type") ? list(key, query) : read(exchange, objects.get(key));
        };
    }

    private static Reply read(HttpExchange exchange, Stored object) {
        if (object == null) {
            return Reply.error(404, "NoSuchKey");
        }
        exchange.getResponseHeaders()
                .set(
                        "Last-Modified",
                        DateTimeFormatter.RFC_1123_DATE_TIME.format(
                                object.modified().atZone(ZoneOffset.UTC)));
        String[] range = header(exchange, "Range").replace("bytes=", "").split("-", -1);
        if (range.length == 1) {
            return new Reply(200, object.content());
        }
        int size = object.content().length();
        int start = range[0].isEmpty() ? Math.max(0, size - Integer.parseInt(range[1])) : Integer.parseInt(range[0]);
        int end = range[0].isEmpty() || range[1].isEmpty() ? size : Math.min(size, Integer.parseInt(range[1]) + 1);
        return new Reply(206, object.content().substring(start, end));
    }

    private Reply list(String prefix, Map<String, String> query) {
        Set<String> entries = new LinkedHashSet<>();
        objects.tailMap(query.getOrDefault("start-after", ""), false).forEach((key, object) -> {
            int slash = query.containsKey("delimiter") ? key.indexOf('/', prefix.length()) : -1;
            if (key.startsWith(prefix)) {
                entries.add(
                        slash >= 0
                                ? "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>"
                                        .formatted(key.substring(0, slash + 1))
                                : "<Contents><Key>%s</Key><Size>%s</Size><LastModified>%s</LastModified></Contents>"
                                        .formatted(key, object.content().length(), object.modified()));
            }
        });
        return new Reply(
                200,
                "<ListBucketResult><IsTruncated>false</IsTruncated>%s</ListBucketResult>"
                        .formatted(String.join("", entries)));
    }

    /** Without TLS the client signs a body in chunks, each after a line that starts with its length. */
    private static String body(HttpExchange exchange) throws IOException {
        String sent = new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1);
        if (header(exchange, "x-amz-decoded-content-length").isEmpty()) {
            return sent;
        }
        StringBuilder content = new StringBuilder();
        for (int line = 0; sent.charAt(line) != '0'; ) {
            int start = sent.indexOf('\n', line) + 1;
            int end = start + Integer.parseInt(sent.substring(line, sent.indexOf(';', line)), 16);
            content.append(sent, start, end);
            line = end + 2;
        }
        return content.toString();
    }

    private static String header(HttpExchange exchange, String name) {
        return Objects.toString(exchange.getRequestHeaders().getFirst(name), "");
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
