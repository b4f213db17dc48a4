package dev.sluice.log.managed;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.sluice.log.table.Maintenance;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a catalog says of a table at one moment.
 *
 * @param commits those that it does not know to be published. They are kept oldest first
 */
public record CatalogState(long latestVersion, List<StagedCommit> commits, Set<Maintenance> allowed) {
    public CatalogState {
        commits = ImmutableList.sortedCopyOf(Comparator.comparingLong(StagedCommit::version), commits);
        allowed = ImmutableSet.copyOf(allowed);
    }

    Optional<StagedCommit> commit(long version) {
        return commits.stream().filter(commit -> commit.version() == version).findFirst();
    }

    /** Both ends are included. */
    List<StagedCommit> commits(long fromVersion, long toVersion) {
        return commits.stream()
                .filter(commit -> fromVersion <= commit.version() && commit.version() <= toVersion)
                .toList();
    }

    /** Unchanged unless the commit is the very next one. */
    CatalogState plus(StagedCommit accepted) {
        return accepted.version() == latestVersion + 1
                ? new CatalogState(
                        accepted.version(),
                        Stream.concat(commits.stream(), Stream.of(accepted)).toList(),
                        allowed)
                : this;
    }

    CatalogState publishedUpTo(long version) {
        return new CatalogState(latestVersion, commits(version + 1, latestVersion), allowed);
    }

    boolean isLaterThan(CatalogState other) {
        return latestVersion == other.latestVersion
                ? commits.size() < other.commits.size()
                : latestVersion > other.latestVersion;
    }
}
