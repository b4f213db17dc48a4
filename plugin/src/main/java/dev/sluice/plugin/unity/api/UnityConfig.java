package dev.sluice.plugin.unity.api;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.configuration.ConfigSecuritySensitive;
import io.airlift.units.Duration;
import jakarta.annotation.Nullable;
import jakarta.validation.constraints.AssertTrue;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.NotNull;
import java.net.URI;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where Unity Catalog is, and as whom this Trino catalog speaks to it. */
public final class UnityConfig {
    private static final Pattern HEADER_TEXT = Pattern.compile("\\p{Graph}+");

    private @Nullable URI uri;
    private @Nullable String catalog;
    private @Nullable String token;
    private @Nullable URI tokenUri;
    private @Nullable String clientId;
    private @Nullable String clientSecret;
    private String scope = "all-apis";
    private boolean vendedCredentials = true;
    private int maxRetries = 5;
    private Duration recheckInterval = new Duration(10, TimeUnit.SECONDS);

    @NotNull
    public URI getUri() {
        return uri;
    }

    @Config("unity.uri")
    @ConfigDescription("The server, without the API's path")
    public UnityConfig setUri(URI value) {
        uri = value;
        return this;
    }

    @NotEmpty
    public String getCatalog() {
        return catalog;
    }

    @Config("unity.catalog")
    @ConfigDescription("The server's catalog that this Trino catalog shows")
    public UnityConfig setCatalog(String value) {
        catalog = value.strip();
        return this;
    }

    public Optional<String> getToken() {
        return Optional.ofNullable(token);
    }

    @Config("unity.token")
    @ConfigDescription("A bearer token")
    @ConfigSecuritySensitive
    public UnityConfig setToken(String value) {
        token = value.strip();
        return this;
    }

    public Optional<URI> getTokenUri() {
        return Optional.ofNullable(tokenUri);
    }

    @Config("unity.oauth2.token-uri")
    @ConfigDescription("Where client credentials are exchanged for a token")
    public UnityConfig setTokenUri(URI value) {
        tokenUri = value;
        return this;
    }

    public Optional<String> getClientId() {
        return Optional.ofNullable(clientId);
    }

    @Config("unity.oauth2.client-id")
    public UnityConfig setClientId(String value) {
        clientId = value.strip();
        return this;
    }

    public Optional<String> getClientSecret() {
        return Optional.ofNullable(clientSecret);
    }

    @Config("unity.oauth2.client-secret")
    @ConfigSecuritySensitive
    public UnityConfig setClientSecret(String value) {
        clientSecret = value.strip();
        return this;
    }

    public String getScope() {
        return scope;
    }

    @Config("unity.oauth2.scope")
    @ConfigDescription("The scope that is asked for; none if empty")
    public UnityConfig setScope(String value) {
        scope = value.strip();
        return this;
    }

    public boolean isVendedCredentials() {
        return vendedCredentials;
    }

    @Config("unity.vended-credentials")
    @ConfigDescription("Take each table's storage credentials from the server")
    public UnityConfig setVendedCredentials(boolean value) {
        vendedCredentials = value;
        return this;
    }

    @Min(0)
    public int getMaxRetries() {
        return maxRetries;
    }

    @Config("unity.max-retries")
    @ConfigDescription("How often a request is sent again that was throttled, failed on the server or got no answer")
    public UnityConfig setMaxRetries(int value) {
        maxRetries = value;
        return this;
    }

    public Duration getRecheckInterval() {
        return recheckInterval;
    }

    @Config("unity.recheck-interval")
    @ConfigDescription("How long new statements rely on a right to read, and on the spellings of a name")
    public UnityConfig setRecheckInterval(Duration value) {
        recheckInterval = value;
        return this;
    }

    @AssertTrue(
            message =
                    "The host in unity.uri and unity.oauth2.token-uri must have no underscore, which Java's HTTP clients refuse. Use another name of that server, or its address")
    public boolean isEachHostValid() {
        return Stream.of(uri, tokenUri)
                .filter(Objects::nonNull)
                .map(URI::getAuthority)
                .noneMatch(authority ->
                        authority != null && authority.replaceFirst(".*@", "").contains("_"));
    }

    @AssertTrue(
            message =
                    "unity.uri must be like https://unity.example.com:8080, without a user, a query or the API's path")
    public boolean isUriValid() {
        return uri == null
                || (isHttp(uri)
                        && uri.getQuery() == null
                        && uri.getFragment() == null
                        && !uri.getPath().contains("/api/2."));
    }

    @AssertTrue(message = "unity.oauth2.token-uri must be an http or https address without a user")
    public boolean isTokenUriValid() {
        return tokenUri == null || isHttp(tokenUri);
    }

    @AssertTrue(message = "unity.token must be the token alone: not empty, and without spaces or the word Bearer")
    public boolean isTokenValid() {
        return token == null || isHeaderText(token);
    }

    @AssertTrue(
            message =
                    "unity.oauth2.token-uri, unity.oauth2.client-id and unity.oauth2.client-secret must be set together, and not with unity.token")
    public boolean isOneWayToSignIn() {
        long parts = Stream.of(tokenUri, clientId, clientSecret)
                .filter(Objects::nonNull)
                .count();
        return parts == 0 || (parts == 3 && token == null);
    }

    static boolean isHeaderText(String text) {
        return HEADER_TEXT.matcher(text).matches();
    }

    private static boolean isHttp(URI address) {
        return ("http".equals(address.getScheme()) || "https".equals(address.getScheme()))
                && address.getHost() != null
                && address.getUserInfo() == null;
    }
}
