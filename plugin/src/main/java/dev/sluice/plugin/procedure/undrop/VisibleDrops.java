package dev.sluice.plugin.procedure.undrop;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Sets;
import dev.sluice.log.concurrent.Parallel;
import dev.sluice.log.text.Nearest;
import dev.sluice.metastore.SchemaEntry;
import dev.sluice.plugin.ddl.DroppedTables;
import dev.sluice.plugin.ddl.DroppedTables.Kept;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.TypedNames;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The dropped tables whose names a caller may see, oldest first. */
public record VisibleDrops(DroppedTables droppedTables, Parallel parallel) {
    /** With the records that are not in force. */
    public List<Kept> recorded(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            SluiceTransaction transaction,
            String schema) {
        SchemaEntry entry = transaction
                .metastore()
                .getSchema(schema)
                .filter(_ -> !accessControl.filterSchemas(null, Set.of(schema)).isEmpty())
                .orElseThrow(() -> new SchemaNotFoundException(schema));
        List<Kept> all = droppedTables.in(session, transaction, entry);
        Set<SchemaTableName> visible = accessControl.filterTables(
                null, all.stream().map(kept -> kept.table().name()).collect(toImmutableSet()));
        return all.stream()
                .filter(kept -> visible.contains(kept.table().name()))
                .toList();
    }

    List<Kept> inForce(List<Kept> recorded) {
        List<Boolean> verdicts = parallel.map(recorded, Kept::isInForce);
        return IntStream.range(0, recorded.size())
                .filter(verdicts::get)
                .mapToObj(recorded::get)
                .toList();
    }

    /** Those of the schema and, if it gives one, of the table that a call names. It must then have at least one. */
    List<Kept> named(Invocation invocation) {
        String schema = invocation.schemaName(Parameter.SCHEMA_NAME);
        List<Kept> recorded =
                recorded(invocation.session(), invocation.accessControl(), invocation.transaction(), schema);
        if (invocation.get(Parameter.TABLE_NAME).isEmpty()) {
            return inForce(recorded);
        }
        Set<String> names = recorded.stream()
                .map(kept -> kept.table().name().getTableName())
                .collect(toImmutableSet());
        SchemaTableName name =
                new SchemaTableName(schema, TypedNames.read(invocation.require(Parameter.TABLE_NAME), names::contains));
        invocation.accessControl().checkCanDropTable(null, name);
        List<Kept> found = inForce(recorded.stream()
                .filter(kept -> kept.table().name().equals(name))
                .toList());
        if (found.isEmpty()) {
            throw new TrinoException(
                    StandardErrorCode.TABLE_NOT_FOUND,
                    "No dropped table %s is kept. Only managed tables are, and system.dropped_tables lists them%s"
                            .formatted(
                                    name,
                                    Nearest.offer(
                                            name.getTableName(), Sets.difference(names, Set.of(name.getTableName())))));
        }
        return found;
    }
}
