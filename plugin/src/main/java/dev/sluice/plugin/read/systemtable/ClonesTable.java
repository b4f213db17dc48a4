package dev.sluice.plugin.read.systemtable;

import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.VarcharType.VARCHAR;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.folder.TableFolder;
import dev.sluice.optimizeprocedure.handshake.Claimants;
import dev.sluice.optimizeprocedure.handshake.CloneHold;
import dev.sluice.optimizeprocedure.job.Job;
import dev.sluice.plugin.job.Jobs;
import dev.sluice.plugin.metastore.TableNames;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** {@code $clones}: the shallow clones that keep files of a table from being deleted. */
record ClonesTable(ConnectorSession session, SluiceTransaction transaction, Snapshot snapshot, Jobs jobs)
        implements MetadataTable {
    @Override
    public List<ColumnMetadata> columns() {
        return List.of(
                new ColumnMetadata("name", VARCHAR),
                new ColumnMetadata("location", VARCHAR),
                new ColumnMetadata("readable", BOOLEAN),
                new ColumnMetadata("error", VARCHAR),
                new ColumnMetadata("in_catalog", BOOLEAN));
    }

    @Override
    public void forEachRow(TupleDomain<Integer> constraint, Consumer<List<?>> output) {
        TableFolder source = TableFolder.of(snapshot);
        Job job = jobs.start(session, "listing of the clones of " + source.uri());
        for (CloneHold clone : new Claimants(source, job).clones()) {
            Optional<SchemaTableName> name = TableNames.visibleAt(session, transaction, clone.uri(), clone.name());
            output.accept(List.of(
                    name.orElse(clone.name()).toString(),
                    clone.uri(),
                    clone.failure().isEmpty(),
                    clone.failure().map(TrinoException::getRawMessage),
                    name.isPresent()));
        }
    }
}
