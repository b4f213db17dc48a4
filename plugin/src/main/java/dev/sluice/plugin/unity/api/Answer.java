package dev.sluice.plugin.unity.api;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import io.airlift.http.client.HeaderNames;
import io.airlift.http.client.HttpClient;
import io.airlift.http.client.Request;
import io.airlift.http.client.Response;
import io.airlift.http.client.ResponseHandler;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Optional;

/**
 * What a server has sent back, read whole.
 *
 * @param json missing unless the body is an object
 */
record Answer(int status, JsonNode json, Optional<Duration> retryAfter) {
    /** Of a request that is not followed elsewhere, since its secret must reach no other server. */
    static Answer to(HttpClient client, Request.Builder request, String failure) {
        return client.execute(request.setFollowRedirects(false).build(), new ResponseHandler<Answer, UnityException>() {
            @Override
            public Answer handleException(Request sent, Exception cause) {
                String reason = "%s did not answer: %s".formatted(sent.getUri().getAuthority(), Failures.reason(cause));
                throw new UnityException(
                        SLUICE_METASTORE_ERROR, UnityException.NO_ANSWER, "", failure + ": " + reason, cause);
            }

            @Override
            public Answer handle(Request sent, Response response) {
                try {
                    return new Answer(
                            response.getStatusCode(),
                            parse(response.getInputStream().readAllBytes()),
                            response.getHeader(HeaderNames.RETRY_AFTER)
                                    .filter(text -> text.matches("\\d{1,6}"))
                                    .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds))));
                } catch (IOException | RuntimeException e) {
                    // Jetty withholds the body of a 401 that names no scheme.
                    return response.getStatusCode() == HttpURLConnection.HTTP_UNAUTHORIZED
                            ? new Answer(response.getStatusCode(), MissingNode.getInstance(), Optional.empty())
                            : handleException(sent, e);
                }
            }
        });
    }

    boolean isSuccess() {
        return status / 100 == 2;
    }

    private static JsonNode parse(byte[] body) {
        try {
            return LogJson.MAPPER.readTree(body) instanceof ObjectNode object ? object : MissingNode.getInstance();
        } catch (IOException _) {
            // The parser's message would quote the text, which may hold keys.
            return MissingNode.getInstance();
        }
    }
}
