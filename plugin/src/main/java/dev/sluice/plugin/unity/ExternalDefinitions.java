package dev.sluice.plugin.unity;

import com.google.inject.Inject;
import dev.sluice.log.action.DomainMetadata;
import dev.sluice.log.action.Metadata;
import dev.sluice.log.action.Protocol;
import dev.sluice.log.definition.ClusteringDomain;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.snapshot.Snapshots;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableLocation;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.table.DefinitionChange;
import dev.sluice.log.table.DeltaTable;
import dev.sluice.log.transaction.CommitNotice;
import dev.sluice.plugin.commit.StatementHook;
import dev.sluice.plugin.unity.api.CommitsApi;
import dev.sluice.plugin.unity.api.UnityException;
import dev.sluice.plugin.unity.api.UnityTable;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Tells the catalog of an external table's new columns, comment and properties, before the statement that changed them ends. */
final class ExternalDefinitions implements StatementHook {
    private static final int ATTEMPTS = 3;

    private final Directory directory;
    private final CommitsApi api;
    private final Snapshots snapshots;
    /** The tables whose copy has failed, each with the metadata that the catalog was last told. Their next commit tries again. */
    private final Map<Location, Optional<Metadata>> behind = new ConcurrentHashMap<>();

    @Inject
    ExternalDefinitions(Directory directory, CommitsApi api, Snapshots snapshots) {
        this.directory = directory;
        this.api = api;
        this.snapshots = snapshots;
    }

    @Override
    public void committed(ConnectorSession session, SchemaTableName name, CommitNotice commit) {
        DeltaTable table = commit.table();
        long version = commit.header().version();
        if (version == 0 || commit.header().supports(TableFeature.CATALOG_MANAGED)) {
            return;
        }
        if (commit.operation().has(Metadata.class)
                || commit.operation().has(Protocol.class)
                || commit.operation()
                        .actions(DomainMetadata.class)
                        .anyMatch(domain -> domain.domain().equals(ClusteringDomain.NAME))) {
            behind.putIfAbsent(
                    table.root(),
                    commit.predecessor()
                            .map(_ -> snapshots.at(table, version - 1).header().metadata()));
        }
        if (behind.containsKey(table.root())) {
            copy(
                    name,
                    commit.snapshot().orElseGet(() -> snapshots.at(table, version)),
                    behind.getOrDefault(table.root(), Optional.empty()));
            behind.remove(table.root());
        }
    }

    /**
     * Does nothing if the name stands for another folder, or the catalog has been told of a later version.
     *
     * @param previous has the properties to remove. Those that only the catalog has are left alone
     */
    void copy(SchemaTableName name, Snapshot version, Optional<Metadata> previous) {
        TableHeader header = version.header();
        DefinitionChange change = new DefinitionChange(
                Optional.of(header.protocol()),
                Optional.of(header.metadata()),
                previous,
                List.copyOf(header.domains().values()));
        for (int attempt = 1; ; attempt++) {
            Optional<UnityTable> found = directory
                    .find(name)
                    .filter(table ->
                            !table.managed() && table.log().isPresent() && table.definitionVersion() < header.version())
                    .filter(table -> table.location()
                            .filter(location -> isAt(version.storage(), location))
                            .isPresent());
            try {
                found.ifPresent(table -> api.describe(
                        table.registration(),
                        table.log().orElseThrow().etag(),
                        change,
                        header.version(),
                        UnityTables.committedMillis(version)));
                return;
            } catch (UnityException e) {
                if (attempt == ATTEMPTS || !e.is(CommitsApi.REQUIREMENT_UNMET)) {
                    throw e;
                }
            }
        }
    }

    private static boolean isAt(TableStorage storage, String location) {
        return TableLocation.of(storage).equals(TableLocation.of(storage, Location.of(location)));
    }
}
