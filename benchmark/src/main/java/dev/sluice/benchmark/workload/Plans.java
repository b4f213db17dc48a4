package dev.sluice.benchmark.workload;

import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;

/** Both engines' plans of a query, with the optimizer's estimates beside the true counts. */
final class Plans {
    private Plans() {}

    static void writeIfAsked(Options options, String name, Query query, Client sluice, Client peer)
            throws IOException, SQLException {
        if (options.plans()) {
            Path directory = Files.createDirectories(options.directory().resolve("plans"));
            Files.writeString(directory.resolve(name + ".sluice.txt"), plan(sluice, query));
            Files.writeString(directory.resolve(name + ".peer.txt"), plan(peer, query));
        }
    }

    private static String plan(Client client, Query query) throws SQLException {
        return (String) client.query(new Query("EXPLAIN ANALYZE " + query.sql(), 1))
                .rows()
                .getFirst()
                .getFirst();
    }
}
