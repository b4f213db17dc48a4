package dev.sluice.server;

/** Tunes a JVM that lives only as long as some tests. */
public final class ShortLivedJvm {
    private ShortLivedJvm() {}

    /** The argument for {@code java} that names the file of options with which Maven starts the tests too. */
    public static String options() {
        return "@" + BuildOutput.projectRoot().resolve(".mvn/short-lived-jvm.config");
    }
}
