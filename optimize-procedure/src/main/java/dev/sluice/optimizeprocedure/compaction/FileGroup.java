package dev.sluice.optimizeprocedure.compaction;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Files of one partition, in the order in which they were written. */
public record FileGroup(Partition partition, List<SourceFile> files) {
    public long bytes() {
        return files.stream().mapToLong(SourceFile::size).sum();
    }

    long liveRows() {
        return files.stream().mapToLong(SourceFile::liveRows).sum();
    }

    /** At most so many groups of neighbouring files, of about one size. */
    List<FileGroup> divide(long count) {
        double bytesPerGroup = Math.max(1.0, (double) bytes() / count);
        Map<Long, List<SourceFile>> groups = new LinkedHashMap<>();
        long before = 0;
        for (SourceFile file : files) {
            long group = Math.min(count - 1, (long) ((before + file.size() / 2.0) / bytesPerGroup));
            groups.computeIfAbsent(group, _ -> new ArrayList<>()).add(file);
            before += file.size();
        }
        return groups.values().stream()
                .map(group -> new FileGroup(partition, group))
                .toList();
    }
}
