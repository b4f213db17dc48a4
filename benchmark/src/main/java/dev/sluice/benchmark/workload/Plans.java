package dev.sluice.benchmark.workload;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.benchmark.measure.Client;
import dev.sluice.benchmark.measure.Options;
import dev.sluice.benchmark.measure.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The plans of a query, with the optimizer's estimates beside the true counts. */
final class Plans {
    private Plans() {}

    static void writeIfAsked(Options options, String name, Query query, Client sluice, Client peer)
            throws IOException, SQLException {
        if (options.plans()) {
            Path directory = Files.createDirectories(options.directory().resolve("plans"));
            Files.writeString(directory.resolve(name + ".sluice.txt"), explain(sluice, query.sql()));
            Files.writeString(directory.resolve(name + ".peer.txt"), explain(peer, query.sql()));
        }
    }

    /** With the connector's metrics. */
    static String verbose(Client client, String sql) throws SQLException {
        return explain(client, "VERBOSE " + sql);
    }

    static long metric(String plan, String name) {
        Matcher count = Pattern.compile(name + "\\D+(\\d+)").matcher(plan);
        checkState(count.find(), "The plan does not show %s: %s", name, plan);
        return Long.parseLong(count.group(1));
    }

    private static String explain(Client client, String sql) throws SQLException {
        return (String) client.query(new Query("EXPLAIN ANALYZE " + sql, 1))
                .rows()
                .getFirst()
                .getFirst();
    }
}
