package dev.sluice.plugin.unity.api;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_METASTORE_ERROR;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import dev.sluice.plugin.unity.UnityStub;
import dev.sluice.plugin.unity.UnityStub.Fault;
import io.airlift.http.client.HttpClient;
import io.airlift.http.client.HttpClientConfig;
import io.airlift.http.client.jetty.JettyHttpClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Tokens, retries and errors, on a clock that only pauses move. */
final class TestRequests {
    @AutoClose
    private static final HttpClient HTTP = new JettyHttpClient();

    @AutoClose
    private final UnityStub unity = new UnityStub();

    private final UnityConfig config =
            new UnityConfig().setUri(URI.create(unity.uri() + "/")).setCatalog("main");

    private NamesApi api() {
        return api(HTTP);
    }

    private NamesApi api(HttpClient client) {
        return new NamesApi(new Requests(config, client, unity.clock(), unity::advance), config);
    }

    private NamesApi withClientCredentials(String secret) {
        unity.requireToken("unused");
        config.setTokenUri(URI.create(unity.uri() + "/token"))
                .setClientId("sluice")
                .setClientSecret(secret);
        return api();
    }

    @Test
    void whatMayPassIsTriedAgainAFewTimes() {
        NamesApi api = api();
        for (Fault fault :
                List.of(Fault.of(429), Fault.of(500), Fault.of(503), Fault.of(408), Fault.of(200), Fault.NO_ANSWER)) {
            unity.fail(".*", fault, 5);
            assertThat(api.listSchemas()).containsExactly("s");
            unity.drainCalls();
            unity.fail(".*", fault, 6);
            assertTrinoExceptionThrownBy(api::listSchemas)
                    .hasErrorCode(SLUICE_METASTORE_ERROR)
                    .hasMessageStartingWith("Cannot list the schemas of main in Unity Catalog");
            assertThat(unity.drainCalls()).hasSize(6);
        }
    }

    @Test
    void aRefusalIsFinalAndSaysWhatToDo() {
        NamesApi api = api();
        Map.of(400, "400 (Planned", 401, "Set unity.token", 403, "Grant the privilege", 409, "409", 501, "501")
                .forEach((status, advice) -> {
                    unity.fail(".*", Fault.of(status), 1);
                    assertTrinoExceptionThrownBy(api::listSchemas)
                            .hasErrorCode(status == 403 ? PERMISSION_DENIED : SLUICE_METASTORE_ERROR)
                            .hasMessageContaining(advice);
                    assertThat(unity.drainCalls()).hasSize(1);
                });
        assertThat(api.getSchema("absent")).isEmpty();

        config.setCatalog("Main");
        assertThatThrownBy(api()::listSchemas).hasMessageContaining("Check unity.catalog");
        config.setUri(URI.create(unity.uri() + "/proxy"));
        assertThatThrownBy(() -> api().getSchema("s")).hasMessageContaining("404. Check unity.uri");
    }

    @Test
    void aServerThatNeverAnswersTimesOut() throws IOException {
        HttpClientConfig impatient =
                new HttpClientConfig().setRequestTimeout(new io.airlift.units.Duration(20, TimeUnit.MILLISECONDS));
        try (ServerSocket silent = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
                HttpClient client = new JettyHttpClient(impatient)) {
            config.setUri(URI.create("http://127.0.0.1:" + silent.getLocalPort()))
                    .setMaxRetries(1);
            assertTrinoExceptionThrownBy(api(client)::listSchemas)
                    .hasErrorCode(SLUICE_METASTORE_ERROR)
                    .hasMessageContaining("did not answer");
        }
    }

    @Test
    void aTokenIsRenewedBeforeItExpiresAndWhenItIsTurnedDown() {
        NamesApi api = withClientCredentials(UnityStub.CLIENT_SECRET);
        api.listSchemas();
        unity.advance(Duration.ofMinutes(4));
        api.listSchemas();
        assertThat(unity.drainCalls()).containsExactly("POST /token", "GET schemas", "GET schemas");
        unity.advance(Duration.ofMinutes(2));
        api.listSchemas();
        assertThat(unity.drainCalls()).containsExactly("POST /token", "GET schemas");
        unity.requireToken("revokes the others");
        api.listSchemas();
        assertThat(unity.drainCalls()).containsExactly("GET schemas", "POST /token", "GET schemas");

        unity.failAlways("GET .*", 401);
        assertThatThrownBy(api::listSchemas)
                .hasMessageContaining("trusts the tokens")
                .hasMessageNotContaining("secret-token");
        assertThat(unity.drainCalls()).hasSize(3);
    }

    @Test
    void aTokenThatStillWorksOutlastsAnOutageOfItsServer() {
        NamesApi api = withClientCredentials(UnityStub.CLIENT_SECRET);
        unity.fail("POST /token", Fault.of(503), 2);
        api.listSchemas();
        unity.failAlways("POST /token", 503);
        unity.advance(Duration.ofMinutes(9));
        assertThat(api.listSchemas()).containsExactly("s");
        unity.advance(Duration.ofMinutes(2));
        assertThatThrownBy(api::listSchemas).hasMessageContainingAll("Cannot get a token", "503");
    }

    @Test
    void wrongClientCredentialsAreNamedAndNotShown() {
        Throwable failure = catchThrowable(withClientCredentials("wrong-secret")::listSchemas);
        assertThat(failure).hasMessageContainingAll("401", "unity.oauth2");
        assertThat(Throwables.getStackTraceAsString(failure)).doesNotContain("wrong-secret", "Basic");
        assertThat(unity.drainCalls()).containsExactly("POST /token");
    }

    @Test
    void aRetryDoesNotDeleteTheNamesNextHolder() {
        NamesApi api = api();
        String table = "{'schema_name': 's', 'name': 't', 'table_type': 'EXTERNAL', 'data_source_format': 'DELTA'}";
        unity.call("POST tables", table);
        UnityTable first = api.getTable("s", "t").orElseThrow();
        unity.fail("DELETE .*", Fault.LOST_ANSWER, 1);
        new NamesApi(new Requests(config, HTTP, unity.clock(), _ -> unity.call("POST tables", table)), config)
                .delete(first);
        assertThat(api.getTable("s", "t").orElseThrow().id()).isNotEqualTo(first.id());
    }

    @Test
    void aNameStaysTextInAnAddress() {
        assertThat(new Addresses("a;b").deltaTable("c+d", "../e?f#g %é"))
                .isEqualTo("delta/v1/catalogs/a%3Bb/schemas/c%2Bd/tables/..%2Fe%3Ff%23g%20%25%C3%A9");
    }

    @Test
    void settingsThatCannotWorkAreRefused() {
        for (String uri : List.of(
                "unity:8080",
                "ftp://unity",
                "https://me:pw@unity",
                "https://unity/api/2.1/unity-catalog",
                "https://unity?a")) {
            assertThat(new UnityConfig().setUri(URI.create(uri)).isUriValid())
                    .as(uri)
                    .isFalse();
        }
        assertThat(config.isUriValid()).isTrue();
        URI underscore = URI.create("http://unity_catalog:8080");
        assertThat(new UnityConfig().setUri(underscore).isEachHostValid()).isFalse();
        assertThat(new UnityConfig().setTokenUri(underscore).isEachHostValid()).isFalse();
        assertThat(new UnityConfig().setUri(URI.create("http://unity/a_b")).isEachHostValid())
                .isTrue();
        assertThat(config.setClientId("a").isOneWayToSignIn()).isFalse();
        assertThat(config.setClientSecret("b")
                        .setTokenUri(URI.create(unity.uri()))
                        .isOneWayToSignIn())
                .isTrue();
        assertThat(config.setToken("c").isOneWayToSignIn()).isFalse();
    }
}
