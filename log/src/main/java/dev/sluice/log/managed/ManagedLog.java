package dev.sluice.log.managed;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.segment.DamagedLogException;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.segment.LogListing;
import dev.sluice.log.storage.LogStore;
import dev.sluice.log.storage.SideFiles;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.CommitOutcome;
import dev.sluice.log.table.CommitSpool;
import dev.sluice.log.table.CommitText;
import dev.sluice.log.table.Maintenance;
import dev.sluice.log.table.StoreGuard;
import dev.sluice.log.table.TableLog;
import dev.sluice.log.table.TableRequirements;
import io.trino.filesystem.TrinoInputFile;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.ObjLongConsumer;

/** A log whose commits a catalog decides. Its folder is trusted only up to the catalog's latest version. */
record ManagedLog(
        TableStorage storage,
        TableLog folder,
        CatalogView catalog,
        InstantSource clock,
        Duration firstPause,
        ObjLongConsumer<TableLog> publishLater)
        implements TableLog {
    private static final int STAGING_ATTEMPTS = 3;

    /** The catalog comes first: a commit that it no longer names was published before, and so is in the listing. */
    @Override
    public LogListing list(long fromVersion, long toVersion) {
        Optional<CatalogState> state = catalog.reaching(toVersion);
        long end = Math.min(toVersion, state.map(CatalogState::latestVersion).orElse(0L));
        if (fromVersion > end) {
            return new LogListing(List.of(), end);
        }
        LogListing published = folder.list(fromVersion, end);
        if (state.isEmpty()) {
            return published;
        }
        LogListing listing = published.withStaged(
                state.get().commits(fromVersion, end).stream()
                        .map(StagedCommit::listed)
                        .toList(),
                version -> publisher().arePublished(state.get().commits(fromVersion, version), published));
        // Otherwise an earlier version would pass for the latest.
        if (toVersion == LogListing.LATEST && listing.fileOf(end).isEmpty()) {
            throw DamagedLogException.gap(storage, end);
        }
        return listing;
    }

    @Override
    public boolean isKnownToEndWith(LogFile last) {
        // A staged file that the catalog no longer names may be vacuumed, so the published one must be found.
        return catalog.takeLookup(state -> state.latestVersion() == last.version()
                        && (!last.isStaged()
                                || state.commit(last.version())
                                        .filter(commit -> commit.name().equals(last.name()))
                                        .isPresent()))
                .isPresent();
    }

    @Override
    public TrinoInputFile open(String name) {
        return folder.open(name);
    }

    @Override
    public TrinoInputFile open(String name, long size) {
        return folder.open(name, size);
    }

    @Override
    public void checkWritable() {
        folder.checkWritable();
    }

    @Override
    public CommitSpool newSpool(long version) throws IOException {
        return version == 0
                ? folder.newSpool(version)
                : new CommitSpool(
                        storage.logStore(LogFile.STAGED_COMMITS).newSpool(LogFile.commitName(version)),
                        storage.localPath(storage.root()).isPresent(),
                        List.of());
    }

    @Override
    public CommitOutcome commit(long version, CommitText text) {
        if (version == 0) {
            return folder.commit(version, text);
        }
        checkWritable();
        text.checkFits(storage.logStore());
        Uninterruptibles.sleepUninterruptibly(catalog.streak().takePause(version, clock.millis()));
        long startMillis = clock.millis();
        StagedCommit staged = stage(version, text);
        CommitOutcome outcome = new Proposal(storage, catalog, publisher(), staged, text).decide(firstPause);
        switch (outcome) {
            case CommitOutcome.Won _ -> {
                catalog.streak().won(version, startMillis, clock.millis());
                publishLater.accept(this, version);
            }
            case CommitOutcome.Lost _ -> SideFiles.shared(storage).deleteQuietly(staged.name());
            case CommitOutcome.Unknown _ -> {}
        }
        return outcome;
    }

    /** Each attempt takes a new name, so a write that fails and yet arrives leaves only a file that nobody proposes. */
    private StagedCommit stage(long version, CommitText text) {
        LogStore store = storage.logStore(LogFile.STAGED_COMMITS);
        for (int attempt = 1; ; attempt++) {
            String name = "%s.%s.json".formatted(LogFile.prefix(version), UUID.randomUUID());
            try {
                long timestamp = LogJson.MAPPER
                        .readTree(text.firstLine())
                        .at("/commitInfo/inCommitTimestamp")
                        .asLong();
                text.create(store, name);
                return new StagedCommit(version, timestamp, name, text.size(), clock.millis());
            } catch (UnsupportedOperationException e) {
                throw StoreGuard.notAtomic(storage, e);
            } catch (IOException e) {
                if (attempt == STAGING_ATTEMPTS) {
                    throw Failures.storeFailure("write the commit", storage.logFile(LogFile.STAGED_COMMITS + name), e);
                }
            }
        }
    }

    @Override
    public void publish(long version) {
        publisher().publish(version);
    }

    @Override
    public boolean allows(Maintenance work) {
        return catalog.allows(work);
    }

    @Override
    public Optional<TableRequirements> requirements() {
        return Optional.of(catalog.requirements());
    }

    @Override
    public boolean isManaged() {
        return true;
    }

    private Publisher publisher() {
        return new Publisher(storage, folder, catalog);
    }
}
