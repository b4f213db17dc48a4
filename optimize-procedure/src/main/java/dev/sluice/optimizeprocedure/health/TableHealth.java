package dev.sluice.optimizeprocedure.health;

import com.google.common.collect.Sets;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a table needs.
 *
 * @param unclusteredShare of the bytes; empty unless the table is clustered
 * @param unindexedShare of the files; empty unless the table has an index
 */
public record TableHealth(
        long version,
        long files,
        long bytes,
        long smallFiles,
        long deletedRows,
        long logTail,
        Optional<Double> unclusteredShare,
        Optional<Double> unindexedShare,
        Set<Remedy> remedies) {
    public TableHealth {
        remedies = Sets.immutableEnumSet(remedies);
    }

    public static double share(long part, long whole) {
        return whole == 0 ? 0 : (double) part / whole;
    }

    /** The statements to run, in order. */
    public List<String> statements(String catalog, SchemaTableName table) {
        return remedies.stream().map(remedy -> remedy.statement(catalog, table)).toList();
    }
}
