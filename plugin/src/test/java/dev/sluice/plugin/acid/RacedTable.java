package dev.sluice.plugin.acid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ActionParser;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.deletionvector.DeletionVectors;
import dev.sluice.log.segment.LogFile;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import dev.sluice.plugin.testing.ObjectStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoInputFile;
import io.trino.testing.MaterializedRow;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A table in a store in memory, with the checks that hold after any race. */
record RacedTable(ObjectStore store, Lake observer, String name) {
    String location() {
        return "memory:///" + name;
    }

    /** The statement, with this table for each {@code t}. */
    String sql(String statement) {
        return statement.replaceAll("\\bt\\b", name);
    }

    long version() {
        long version = 0;
        try {
            while (commit(version + 1).exists()) {
                version++;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return version;
    }

    List<Action> actions(long version, ActionKind kind) {
        try (InputStream input = commit(version).newStream()) {
            return new String(input.readAllBytes(), UTF_8)
                    .lines()
                    .<JsonNode>map(Log::json)
                    .filter(line -> line.has(kind.logName()))
                    .map(line -> ActionParser.parse(kind, line.get(kind.logName())))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<AddFile> adds(long version) {
        return actions(version, ActionKind.ADD).stream()
                .map(AddFile.class::cast)
                .toList();
    }

    /** The files that no commit names. None that a commit names may be missing. */
    Set<String> strayFiles() {
        TableStorage storage = storage();
        Set<String> named = new TreeSet<>();
        for (long version = version(); version >= 0; version--) {
            for (AddFile file : adds(version)) {
                named.add(storage.resolve(file.path()).path());
                file.deletionVector()
                        .flatMap(vector -> DeletionVectors.location(storage, vector))
                        .ifPresent(vector -> named.add(vector.path()));
            }
            actions(version, ActionKind.CDC)
                    .forEach(file -> named.add(
                            storage.resolve(((ChangeFile) file).path()).path()));
        }
        Set<String> stored = store.dataFiles(location());
        assertThat(stored).containsAll(named);
        stored.removeAll(named);
        return stored;
    }

    /** The feed of a table that was created with it adds up to its rows. */
    void assertFeedGivesRows(String columns) {
        Multiset<List<Object>> added = HashMultiset.create();
        Multiset<List<Object>> removedOrLive = HashMultiset.create();
        String query = """
                SELECT _change_type IN ('insert', 'update_postimage'), %1$s FROM TABLE(system.table_changes('s', '%2$s'))
                UNION ALL SELECT false, %1$s FROM %2$s""".formatted(columns, name);
        for (MaterializedRow row : observer.run(query)) {
            ((boolean) row.getField(0) ? added : removedOrLive)
                    .add(row.getFields().subList(1, row.getFieldCount()));
        }
        assertThat(added).isEqualTo(removedOrLive);
    }

    private TableStorage storage() {
        return new TableStorage(store.direct(), Location.of(location()), Optional.empty());
    }

    private TrinoInputFile commit(long version) {
        return store.direct().newInputFile(storage().logFile(LogFile.commitName(version)));
    }
}
