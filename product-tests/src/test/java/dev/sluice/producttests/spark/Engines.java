package dev.sluice.producttests.spark;

import dev.sluice.server.BuildOutput;
import dev.sluice.server.S3Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** The one Spark, Sluice and S3 that the test classes share. Their logs and tables stay in {@code target/spark-*}. */
public final class Engines implements AutoCloseable {
    enum Store {
        DISK,
        S3
    }

    private final Path directory;
    private final S3Server s3;
    private final Spark spark;
    private final Sluice sluice;

    private Engines() {
        try {
            directory = Files.createTempDirectory(BuildOutput.projectRoot().resolve("product-tests/target"), "spark-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        s3 = S3Server.start(directory.resolve("s3"));
        spark = new Spark(directory, s3);
        try {
            sluice = new Sluice(directory, s3);
        } catch (RuntimeException e) {
            spark.close();
            s3.close();
            throw e;
        }
    }

    /** A table that is yet to be created. */
    public SharedTable table(String name) {
        return new SharedTable(spark, sluice, directory.resolve(name));
    }

    /** Runs a statement in Spark. Each row is its values with commas between. */
    public List<String> spark(String session, String statement) {
        return spark.run(session, statement);
    }

    /** A table that is yet to be created, and whose log the test leaves alone. */
    StoredTable table(Store store, String name) {
        String unique = name + "_" + store.ordinal();
        return new StoredTable(
                spark, sluice, unique, store == Store.S3 ? s3.location(unique) : "file://" + directory.resolve(unique));
    }

    @Override
    public void close() {
        sluice.close();
        spark.close();
        s3.close();
    }

    /** Gives the one {@link Engines} to a test class's constructor, and closes it after the last test. */
    public static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Engines.class;
        }

        @Override
        public Engines resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(Engines.class, _ -> new Engines(), Engines.class);
        }
    }
}
