package dev.sluice.benchmark.result;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Each workload's latest result, in a file of its own, so that several runs add up to one table. */
public final class ResultFolder {
    private static final int VERSION = 1;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path directory;

    public ResultFolder(Path directory) {
        this.directory = directory;
    }

    public void save(WorkloadResult result) {
        try {
            Path draft = Files.createDirectories(directory).resolve(result.workload() + ".draft");
            JSON.writerWithDefaultPrettyPrinter().writeValue(draft.toFile(), new Stored(VERSION, result));
            Files.move(draft, file(result.workload()), ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot keep the results in " + directory, e);
        }
    }

    /** The results that these workloads have, in their order. A file that cannot be used is named and left out. */
    public List<WorkloadResult> load(List<String> workloads, Consumer<String> warnings) throws IOException {
        List<WorkloadResult> results = new ArrayList<>();
        for (Path file :
                workloads.stream().map(this::file).filter(Files::exists).toList()) {
            try {
                JsonNode stored = JSON.readTree(Files.readAllBytes(file));
                if (stored.path("version").asInt() == VERSION && stored.hasNonNull("result")) {
                    results.add(JSON.treeToValue(stored, Stored.class).result());
                } else {
                    warnings.accept("Leaving out %s: it is not a result of version %d".formatted(file, VERSION));
                }
            } catch (JsonProcessingException e) {
                warnings.accept("Leaving out %s: %s".formatted(file, e.getOriginalMessage()));
            }
        }
        return results;
    }

    private Path file(String workload) {
        return directory.resolve(workload + ".json");
    }

    record Stored(int version, WorkloadResult result) {}
}
