package dev.sluice.plugin.unity.api;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.airlift.http.client.HeaderNames;
import io.airlift.http.client.HttpClient;
import io.airlift.http.client.Request;
import io.airlift.http.client.StaticBodyGenerator;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Optional;

/** The bearer token of each request: none, the catalog file's, or one that client credentials were exchanged for. */
final class Tokens {
    private static final Duration MAX_AGE = Duration.ofHours(1);
    private static final String FAILURE = "Cannot get a token for Unity Catalog";

    private final UnityConfig config;
    private final HttpClient client;
    private final InstantSource clock;
    private final Optional<Renewed<String>> exchanged;

    Tokens(UnityConfig config, HttpClient client, InstantSource clock) {
        this.config = config;
        this.client = client;
        this.clock = clock;
        this.exchanged = config.getTokenUri().map(uri -> new Renewed<>(() -> exchange(uri), MAX_AGE, clock));
    }

    Optional<String> current() {
        try {
            return exchanged.map(Renewed::get).or(config::getToken);
        } catch (UnityException e) {
            throw e.beforeSending();
        }
    }

    /** Returns whether another can be had. */
    boolean reject(String token) {
        exchanged.ifPresent(source -> source.reject(token));
        return exchanged.isPresent();
    }

    /** For one whose token the server does not take. */
    String advice() {
        if (exchanged.isPresent()) {
            return "Check that the server trusts the tokens of unity.oauth2.token-uri";
        }
        return config.getToken().isPresent()
                ? "The value of unity.token is wrong or has expired"
                : "Set unity.token, or the unity.oauth2 properties";
    }

    private Renewed.Expiring<String> exchange(URI uri) {
        String user = escape(config.getClientId().orElseThrow()) + ":"
                + escape(config.getClientSecret().orElseThrow());
        String form = "grant_type=client_credentials"
                + (config.getScope().isEmpty() ? "" : "&scope=" + escape(config.getScope()));
        Instant asked = clock.instant();
        Answer answer = Answer.to(
                client,
                Request.Builder.preparePost()
                        .setUri(uri)
                        .setHeader(
                                HeaderNames.AUTHORIZATION,
                                "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8)))
                        .setHeader(HeaderNames.CONTENT_TYPE, "application/x-www-form-urlencoded")
                        .setBodyGenerator(StaticBodyGenerator.createStaticBodyGenerator(form, UTF_8)),
                FAILURE);
        JsonNode json = answer.json();
        String token = json.path("access_token").asText("");
        if (!answer.isSuccess() || !UnityConfig.isHeaderText(token)) {
            // Only the standard's code is shown, since a description may repeat what was sent.
            String code = json.path("error").asText("");
            throw new UnityException(
                    SLUICE_METASTORE_ERROR,
                    answer.status(),
                    "",
                    "%s: %s answered %s%s. Check the unity.oauth2 properties"
                            .formatted(
                                    FAILURE,
                                    uri,
                                    answer.status(),
                                    code.matches("[a-z_]{1,40}") ? " " + code : " without a token"),
                    null);
        }
        long seconds = json.path("expires_in").asLong();
        return new Renewed.Expiring<>(token, seconds > 0 ? Optional.of(asked.plusSeconds(seconds)) : Optional.empty());
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
