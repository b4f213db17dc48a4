package dev.sluice.optimizeprocedure.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.storage.TableStorage;
import dev.sluice.optimizeprocedure.convert.SourceFolder;
import io.trino.filesystem.Location;
import io.trino.filesystem.memory.MemoryFileSystem;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

final class TestLoadSegment {
    private final MemoryFileSystem files = new MemoryFileSystem();

    @Test
    void theFirstVersionsNamesAreThoseThatALoadLooksFor() throws IOException {
        TableStorage table = storage("memory:///t");
        List<String> folders = List.of(
                "s3://lake/in/a%20b",
                "s3://lake",
                "gs://lake/in",
                "wasb://c@acct.blob.core.windows.net/in",
                "abfs://c@acct.dfs.core.windows.net/in",
                "hdfs://NameNode/in",
                "hdfs://nn:9000/in",
                "/in");
        for (int id = 0; id < folders.size(); id++) {
            try (OutputStream output = new GZIPOutputStream(
                    files.newOutputFile(LoadSegment.location(table, id)).create())) {
                output.write("{\"version\":1,\"earlier\":[],\"files\":{\"%s/p=%%2F/x\":7}}"
                        .formatted(folders.get(id))
                        .getBytes(UTF_8));
            }
            String name =
                    new SourceFolder(storage(folders.get(id) + "/")).nameOf(new SourceFolder.Entry("p=%2F/x", 7, 0, 0));
            assertThat(LoadSegment.read(table, id).files())
                    .isEqualTo(Map.of(name, new LoadedFile(7, Optional.empty())));
        }
    }

    private TableStorage storage(String location) {
        return new TableStorage(files, Location.of(location), Optional.empty());
    }
}
