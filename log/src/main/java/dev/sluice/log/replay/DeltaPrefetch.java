package dev.sluice.log.replay;

import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.table.DeltaTable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Fetches small commits side by side, since a replay takes them one at a time and may want each twice. */
public final class DeltaPrefetch {
    private static final int REQUESTS_AT_ONCE = 16;

    private DeltaPrefetch() {}

    /** The same files, the newest of them with their content, up to a total size. */
    public static List<LogFile> fetch(DeltaTable table, List<LogFile> deltas, long maxBytes, Parallel parallel) {
        Set<LogFile> chosen = new HashSet<>();
        long remaining = maxBytes;
        for (LogFile file : deltas.reversed()) {
            if (file.size() <= remaining) {
                remaining -= file.size();
                chosen.add(file);
            }
        }
        return parallel.withParallelism(REQUESTS_AT_ONCE)
                .map(
                        deltas,
                        file -> file.content().isEmpty() && chosen.contains(file)
                                ? file.withContent(Optional.of(JsonActionReader.readBytes(table, file)))
                                : file);
    }
}
