package dev.sluice.cache.disk;

import java.io.IOException;
import java.nio.file.Path;

/** A process that takes the cache directory which it is given. */
public final class SecondServer {
    private SecondServer() {}

    public static void main(String[] arguments) throws IOException {
        OwnedFolder.acquire(Path.of(arguments[0]), "v1-plain").close();
    }
}
