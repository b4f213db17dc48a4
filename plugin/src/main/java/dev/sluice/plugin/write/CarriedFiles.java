package dev.sluice.plugin.write;

import dev.sluice.datafile.write.CreatedFiles;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.storage.TableStorage;
import io.airlift.slice.Slice;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * The small files that an insert's writers have sent along with their actions. The coordinator writes them while the
 * commit lists the log, which spares the statement a round trip.
 *
 * @param contents by their paths in the log
 */
public record CarriedFiles(Map<String, Slice> contents) {
    private static final int WRITES_AT_ONCE = 64;

    CompletableFuture<?> write(TableStorage storage, Executor executor) {
        if (contents.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        return CompletableFuture.runAsync(
                () -> new Parallel(executor, WRITES_AT_ONCE)
                        .forEach(
                                List.copyOf(contents.keySet()),
                                path -> CreatedFiles.writeHeldBack(storage, path, contents.get(path))),
                executor);
    }
}
