package dev.sluice.producttests.services;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.server.BuildOutput;
import dev.sluice.server.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The port and the certificate of the proxy before Azurite. A JVM must be told of both when it starts. */
public record AzureProxy(int port, Path keyStore) {
    static final String ACCOUNT = "sluice";
    static final String ENDPOINT = "azure.test";
    static final String PASSWORD = "sluice-secret";

    public static AzureProxy create(Path keyStore) {
        String names = "san=dns:%1$s.blob.%2$s,dns:%1$s.dfs.%2$s".formatted(ACCOUNT, ENDPOINT);
        List<String> command =
                new ArrayList<>(List.of(BuildOutput.jdkProgram("keytool").toString(), "-genkeypair"));
        command.addAll(List.of("-keyalg", "EC", "-dname", "CN=" + ENDPOINT, "-ext", names));
        command.addAll(List.of("-keystore", keyStore.toString(), "-storepass", PASSWORD));
        try {
            Process keytool =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
            checkState(keytool.onExit().join().exitValue() == 0, "keytool failed: %s", output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new AzureProxy(Loopback.freePort(), keyStore);
    }

    public List<String> jvmOptions() {
        return List.of(
                "-Dhttps.proxyHost=" + Loopback.HOST,
                "-Dhttps.proxyPort=" + port,
                "-Djavax.net.ssl.trustStore=" + keyStore,
                "-Djavax.net.ssl.trustStorePassword=" + PASSWORD);
    }
}
