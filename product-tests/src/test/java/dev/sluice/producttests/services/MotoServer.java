package dev.sluice.producttests.services;

import dev.sluice.server.ChildProcess;
import dev.sluice.server.Loopback;
import dev.sluice.server.S3Server;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** AWS Glue as moto emulates it, in a process of its own. */
public final class MotoServer implements AutoCloseable {
    private static final String PROGRAM = """
            import os, sys
            os.environ['MOTO_EC2_LOAD_DEFAULT_AMIS'] = 'false'
            from moto.server import ThreadedMotoServer
            ThreadedMotoServer(sys.argv[1], int(sys.argv[2])).start()
            sys.stdin.read()
            os._exit(0)
            """;

    private final int port = Loopback.freePort();
    private final ChildProcess process;

    public MotoServer(Path log) {
        process = ChildProcess.start(
                log,
                List.of(
                        Programs.installed("moto/bin/python").toString(),
                        "-c",
                        PROGRAM,
                        Loopback.HOST,
                        Integer.toString(port)));
        process.awaitReady("moto", () -> Loopback.accepts(port));
    }

    /** @param warehouse the parent of each schema that is created without a location */
    public Map<String, String> catalogProperties(String warehouse) {
        return Map.ofEntries(
                Map.entry("hive.metastore", "glue"),
                Map.entry("hive.metastore.glue.endpoint-url", Loopback.uri(port).toString()),
                Map.entry("hive.metastore.glue.region", S3Server.REGION),
                Map.entry("hive.metastore.glue.aws-access-key", S3Server.ACCESS_KEY),
                Map.entry("hive.metastore.glue.aws-secret-key", S3Server.SECRET_KEY),
                Map.entry("hive.metastore.glue.default-warehouse-dir", warehouse));
    }

    @Override
    public void close() {
        process.kill();
    }
}
