package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Query;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** The data files of a table. */
record Written(long files, long bytes) {
    static Written of(Client client, String table) throws SQLException {
        String sql = "SELECT count(*), sum(size) FROM (SELECT DISTINCT \"$path\", \"$file_size\" AS size FROM %s)"
                .formatted(table);
        List<Object> row = client.query(new Query(sql, 1)).rows().getFirst();
        return new Written((Long) row.getFirst(), (Long) row.getLast());
    }

    String describe() {
        return String.format(Locale.ROOT, "%,d, of %d MB together", files, bytes / 1_000_000);
    }
}
