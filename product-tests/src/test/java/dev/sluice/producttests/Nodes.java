package dev.sluice.producttests;

import dev.sluice.server.BuildOutput;
import dev.sluice.server.TrinoProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A coordinator that runs no splits, and its workers: each a process with the zip unpacked into its plugin folder. */
record Nodes(TrinoProcess coordinator, List<TrinoProcess> workers) implements AutoCloseable {
    static Nodes start(Path directory, int workerCount, UnaryOperator<TrinoProcess.Builder> configuration) {
        Function<String, TrinoProcess.Builder> node = name -> configuration.apply(
                TrinoProcess.builder(directory.resolve(name)).plugin(BuildOutput.pluginZip()));
        TrinoProcess coordinator = node.apply("coordinator")
                .config("node-scheduler.include-coordinator", "false")
                .launch();
        Nodes nodes = new Nodes(
                coordinator,
                IntStream.range(0, workerCount)
                        .mapToObj(number -> node.apply("worker" + number)
                                .workerOf(coordinator)
                                .launch())
                        .toList());
        try {
            nodes.all().forEach(TrinoProcess::awaitReady);
        } catch (RuntimeException e) {
            nodes.close();
            throw e;
        }
        return nodes;
    }

    List<TrinoProcess> all() {
        return Stream.concat(Stream.of(coordinator), workers.stream()).toList();
    }

    @Override
    public void close() {
        all().forEach(TrinoProcess::close);
    }
}
