package dev.sluice.log.segment;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The files whose replay gives one version.
 *
 * @param deltas the commits and compactions after the checkpoint, oldest first and without a gap
 */
public record LogSegment(long version, Optional<Checkpoint> checkpoint, List<LogFile> deltas) {
    private static final int MAX_NAMED_FILES = 12;

    public LogSegment {
        deltas = ImmutableList.copyOf(deltas);
    }

    public LogSegment extend(List<LogFile> newer) {
        return new LogSegment(
                newer.isEmpty() ? version : newer.getLast().version(),
                checkpoint,
                ImmutableList.<LogFile>builder().addAll(deltas).addAll(newer).build());
    }

    /** The earliest version that it can give. */
    public long firstVersion() {
        return checkpoint
                .map(Checkpoint::version)
                .orElseGet(() -> deltas.getFirst().version());
    }

    /** The part of it that gives an earlier version, or all of it. Empty unless one of its files ends there. */
    public Optional<LogSegment> upTo(long earlier) {
        List<LogFile> part =
                deltas.stream().filter(delta -> delta.version() <= earlier).toList();
        long reached = part.isEmpty()
                ? checkpoint.map(Checkpoint::version).orElse(-1L)
                : part.getLast().version();
        return reached == earlier ? Optional.of(new LogSegment(earlier, checkpoint, part)) : Optional.empty();
    }

    /** Whether all of its files are still there. */
    public boolean isIn(LogListing listing) {
        Map<String, Long> sizes = listing.sizes();
        return checkpoint.map(listing.checkpoints()::contains).orElse(true)
                && deltas.stream().allMatch(delta -> sizes.getOrDefault(delta.name(), -1L) == delta.size());
    }

    /** The file to do without first when the whole is wrong: one that only stands in for commits, if there is any. */
    public String likeliestFault() {
        return checkpoint
                .map(Checkpoint::name)
                .orElseGet(() -> deltas.stream()
                        .filter(delta -> !delta.isCommit())
                        .findFirst()
                        .orElse(deltas.getLast())
                        .name());
    }

    /** Its files, for a message. */
    public String describe() {
        List<String> names = Stream.concat(
                        checkpoint.stream().map(Checkpoint::name),
                        deltas.stream().map(LogFile::name))
                .toList();
        return names.size() <= MAX_NAMED_FILES
                ? String.join(", ", names)
                : "%s, %s to %s".formatted(names.getFirst(), names.get(1), names.getLast());
    }
}
