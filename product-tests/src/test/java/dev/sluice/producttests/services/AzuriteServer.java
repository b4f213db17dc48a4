package dev.sluice.producttests.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import dev.sluice.server.ChildProcess;
import dev.sluice.server.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Azure Blob Storage as Azurite emulates it, with one empty container, in a process of its own. */
public final class AzuriteServer implements Store, AutoCloseable {
    private static final String CONTAINER = "lake";
    private static final byte[] KEY = "sluice-secret".getBytes(UTF_8);
    private static final String API_VERSION = "2021-12-02";
    private static final Pattern LISTED = Pattern.compile("<Name>(?:[^<]*/)?([^</]*)</Name>");

    private final int port = Loopback.freePort();
    private final ChildProcess process;

    public AzuriteServer(Path directory, AzureProxy proxy) {
        Path main = Programs.installed("azurite/node_modules/azurite/dist/src/blob/main.js");
        try {
            Path script = Files.createDirectories(directory).resolve("azurite.js");
            Files.write(script, Resources.toByteArray(Resources.getResource(AzuriteServer.class, "azurite.js")));
            List<String> command = Stream.of(
                            "node",
                            script,
                            main,
                            port,
                            proxy.port(),
                            AzureProxy.ACCOUNT,
                            key(),
                            proxy.keyStore(),
                            AzureProxy.PASSWORD)
                    .map(Object::toString)
                    .toList();
            process = ChildProcess.start(directory.resolve("azurite.log"), command);
            process.awaitReady("Azurite", () -> Loopback.accepts(port));
            request("PUT", "", Map.of("restype", "container"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String location(String path) {
        return "abfss://%s@%s.dfs.%s/%s".formatted(CONTAINER, AzureProxy.ACCOUNT, AzureProxy.ENDPOINT, path);
    }

    @Override
    public Map<String, String> catalogProperties() {
        return Map.ofEntries(
                Map.entry("fs.azure.enabled", "true"),
                Map.entry("azure.endpoint", AzureProxy.ENDPOINT),
                Map.entry("azure.auth-type", "ACCESS_KEY"),
                Map.entry("azure.access-key", key()));
    }

    @Override
    public List<String> fileNames(String location) throws IOException {
        String listing =
                request("GET", "", Map.of("restype", "container", "comp", "list", "prefix", path(location) + "/"));
        return LISTED.matcher(listing).results().map(name -> name.group(1)).toList();
    }

    @Override
    public void deleteFile(String location) throws IOException {
        request("DELETE", "/" + path(location), Map.of());
    }

    private String path(String location) {
        return location.substring(location("").length());
    }

    private static String key() {
        return Base64.getEncoder().encodeToString(KEY);
    }

    /** Signed with the account's key. The path and the parameters must need no escaping. */
    private String request(String method, String blob, Map<String, String> parameters) throws IOException {
        String path = "/" + AzureProxy.ACCOUNT + "/" + CONTAINER + blob;
        String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC));
        // Eleven standard headers are signed as empty lines.
        StringBuilder signed = new StringBuilder(method + "\n".repeat(12))
                .append("x-ms-date:%s\nx-ms-version:%s\n/%s%s".formatted(date, API_VERSION, AzureProxy.ACCOUNT, path));
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        new TreeMap<>(parameters).forEach((name, value) -> {
            signed.append('\n').append(name).append(':').append(value);
            query.add(name + "=" + value);
        });
        String signature = Base64.getEncoder()
                .encodeToString(
                        Hashing.hmacSha256(KEY).hashString(signed, UTF_8).asBytes());
        return Http.send(
                method,
                Loopback.uri(port).resolve(path + query),
                Map.of(
                        "x-ms-date",
                        date,
                        "x-ms-version",
                        API_VERSION,
                        "Authorization",
                        "SharedKey " + AzureProxy.ACCOUNT + ":" + signature));
    }

    @Override
    public void close() {
        process.kill();
    }
}
