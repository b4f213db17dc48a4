package dev.sluice.plugin.unity.api;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.airlift.http.client.HeaderNames;
import io.airlift.http.client.HttpClient;
import io.airlift.http.client.Request;
import io.airlift.http.client.StaticBodyGenerator;
import io.trino.spi.TrinoException;
import io.trino.spi.security.AccessDeniedException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Sends calls, and decides which failures are tried again. */
public final class Requests {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(10);
    /** No attempt starts later, so that time-outs do not add up to minutes. */
    private static final Duration MAX_RETRY_TIME = Duration.ofMinutes(1);

    private static final int MAX_MESSAGE = 500;

    private final HttpClient client;
    private final Tokens tokens;
    private final String base;
    private final int maxRetries;
    private final InstantSource clock;
    private final Sleeper sleeper;

    public interface Sleeper {
        void sleep(Duration time) throws InterruptedException;
    }

    public Requests(UnityConfig config, HttpClient client, InstantSource clock, Sleeper sleeper) {
        this.client = client;
        this.tokens = new Tokens(config, client, clock);
        this.base = CharMatcher.is('/').trimTrailingFrom(String.valueOf(config.getUri())) + "/api/2.1/unity-catalog/";
        this.maxRetries = config.getMaxRetries();
        this.clock = clock;
        this.sleeper = sleeper;
    }

    /** For a call that does no harm if it is carried out twice. The reader may throw {@link Call#unreadable}. */
    <T> T repeatable(Call call, Function<JsonNode, T> reader) {
        Attempts attempts = new Attempts(call);
        while (true) {
            try {
                JsonNode json = attempts.send().json();
                if (json.isMissingNode()) {
                    throw call.unreadable();
                }
                return reader.apply(json);
            } catch (UnityException e) {
                if (!attempts.awaitNext(e)) {
                    throw e;
                }
            }
        }
    }

    /** For a call whose sender settles any doubt itself. */
    void once(Call call) {
        if (new Attempts(call).send().json().isMissingNode()) {
            throw call.unreadable();
        }
    }

    /**
     * For a call that must not be carried out twice. An error of the type {@code USER_ERROR} proves that it never was.
     *
     * @param isDone asks the catalog whether an attempt that got no clear answer has had its effect
     */
    void change(Call call, BooleanSupplier isDone) {
        Attempts attempts = new Attempts(call);
        boolean inDoubt = false;
        while (true) {
            try {
                attempts.send();
                return;
            } catch (UnityException e) {
                inDoubt |= e.leavesDoubt();
                boolean again = attempts.awaitNext(e);
                // A name can be taken by this very request, sent twice by a proxy.
                if ((inDoubt || e.isNameTaken()) && check(isDone, e)) {
                    return;
                }
                if (!again) {
                    throw inDoubt ? unsettled(e) : e.asRefusal();
                }
            }
        }
    }

    private static boolean check(BooleanSupplier isDone, UnityException failure) {
        try {
            return isDone.getAsBoolean();
        } catch (TrinoException e) {
            failure.addSuppressed(e);
            throw unsettled(failure);
        }
    }

    private static TrinoException unsettled(UnityException last) {
        return new TrinoException(
                SLUICE_METASTORE_ERROR,
                last.getRawMessage() + ". The change may have been made all the same, so look before you try again",
                last);
    }

    private final class Attempts {
        private final Call call;
        private final Instant deadline = clock.instant().plus(MAX_RETRY_TIME);
        private Optional<Duration> askedPause = Optional.empty();
        private int retries;

        Attempts(Call call) {
            this.call = call;
        }

        @CanIgnoreReturnValue
        Answer send() {
            askedPause = Optional.empty();
            Optional<String> token = tokens.current();
            Answer answer = send(token);
            if (answer.status() == HttpURLConnection.HTTP_UNAUTHORIZED
                    && token.isPresent()
                    && tokens.reject(token.get())) {
                token = tokens.current();
                answer = send(token);
            }
            if (!answer.isSuccess()) {
                askedPause = answer.retryAfter();
                throw failure(answer, token);
            }
            return answer;
        }

        private Answer send(Optional<String> token) {
            Request.Builder request = Request.builder().setMethod(call.method()).setUri(URI.create(base + call.path()));
            token.ifPresent(value -> request.setHeader(HeaderNames.AUTHORIZATION, "Bearer " + value));
            call.body()
                    .ifPresent(json -> request.setHeader(HeaderNames.CONTENT_TYPE, "application/json")
                            .setBodyGenerator(StaticBodyGenerator.createStaticBodyGenerator(json.toString(), UTF_8)));
            return Answer.to(client, request, call.failure());
        }

        private UnityException failure(Answer answer, Optional<String> token) {
            // The general API and the Delta API each have a form of their own.
            JsonNode json = answer.json();
            JsonNode error = json.path("error").isObject() ? json.path("error") : json;
            String type = error.path("error_code").asText(error.path("type").asText(""));
            String said = error.path("message").asText("");
            said = Ascii.truncate(token.isPresent() ? said.replace(token.get(), "...") : said, MAX_MESSAGE, "...");
            String message = "%s: it answered %s%s%s"
                    .formatted(
                            call.failure(),
                            answer.status(),
                            said.isEmpty() ? "" : " (" + said + ")",
                            advice(answer.status(), type));
            return answer.status() == HttpURLConnection.HTTP_FORBIDDEN && !type.isEmpty()
                    ? new UnityException(
                            PERMISSION_DENIED, answer.status(), type, message, new AccessDeniedException(message))
                    : new UnityException(SLUICE_METASTORE_ERROR, answer.status(), type, message, null);
        }

        private String advice(int status, String type) {
            if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
                return ". " + tokens.advice();
            }
            if (status == HttpURLConnection.HTTP_FORBIDDEN && !type.isEmpty()) {
                return ". Grant the privilege there to the principal of this Trino catalog";
            }
            if (type.equals("CATALOG_NOT_FOUND") || type.equals("NoSuchCatalogException")) {
                return ". Check unity.catalog and its letter case";
            }
            return type.isEmpty() && status <= HttpURLConnection.HTTP_BAD_METHOD ? ". Check unity.uri" : "";
        }

        /** Returns false at once if there is to be no further attempt. */
        boolean awaitNext(UnityException failure) {
            if (!failure.mayPass() || retries >= maxRetries || clock.instant().isAfter(deadline)) {
                return false;
            }
            long millis = FIRST_PAUSE.toMillis() << Math.min(retries++, Byte.SIZE);
            long pause = askedPause
                    .map(Duration::toMillis)
                    .orElseGet(() -> ThreadLocalRandom.current().nextLong(millis / 2, millis));
            try {
                sleeper.sleep(Duration.ofMillis(Math.min(pause, MAX_PAUSE.toMillis())));
                return true;
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
    }
}
