package dev.sluice.log.checkpoint.read;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_INVALID_LOG;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.Sidecar;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.error.Failures;
import dev.sluice.log.replay.JsonActionReader;
import dev.sluice.log.segment.Checkpoint;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.LogPaths;
import dev.sluice.log.table.DeltaTable;
import io.trino.filesystem.Location;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The files in {@code _sidecars} that a checkpoint needs. */
public final class SidecarNames {
    private SidecarNames() {}

    public static Set<String> of(DeltaTable table, Checkpoint checkpoint, Parallel parallel) {
        Set<String> names = ConcurrentHashMap.newKeySet();
        Consumer<Action> collector = action -> {
            if (action instanceof Sidecar sidecar) {
                names.add(
                        LogPaths.decode(sidecar.path().substring(sidecar.path().lastIndexOf('/') + 1)));
            }
        };
        for (LogFile part : checkpoint.parts()) {
            if (part.isJson()) {
                JsonActionReader.read(table, part, Set.of(ActionKind.SIDECAR), action -> {
                    collector.accept(action);
                    return true;
                });
                continue;
            }
            Location location = table.logFile(part.name());
            parallel.run(tasks -> new ParquetActionReader(
                            table.log().open(part.name(), part.size()),
                            part.size(),
                            tasks,
                            e -> new DamagedLogException(
                                    checkpoint.name(),
                                    Failures.readFailure("checkpoint file", location, SLUICE_INVALID_LOG, e)),
                            batch -> batch.forEach(collector))
                    .read(Set.of(ActionKind.SIDECAR)));
        }
        return names;
    }
}
