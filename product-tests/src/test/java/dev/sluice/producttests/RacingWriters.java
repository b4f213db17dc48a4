package dev.sluice.producttests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;

/** Two coordinators that share nothing but a store and a metastore append to one table at once. */
final class RacingWriters {
    private static final int WRITERS = 8;
    private static final int APPENDS = 40;

    private RacingWriters() {}

    static void assertEveryAppendLandsOnce(Lake lake, Catalog catalog) throws Exception {
        List<Sql> servers = List.of(new Sql(lake.cluster()), new Sql(lake.server()));
        String schema = catalog.newSchema(servers.getFirst());
        servers.getFirst().update("CREATE TABLE " + schema + ".t (id bigint)");
        servers.getLast().createCatalog(catalog.name(), catalog.properties());
        List<Long> ids = LongStream.rangeClosed(1, APPENDS).boxed().toList();

        try (ExecutorService executor = Executors.newFixedThreadPool(WRITERS)) {
            List<Future<Long>> appends = ids.stream()
                    .map(id -> executor.submit(() ->
                            servers.get((int) (id % 2)).update("INSERT INTO %s.t VALUES %d".formatted(schema, id))))
                    .toList();
            for (Future<Long> append : appends) {
                assertThat(append.get()).isEqualTo(1);
            }
            for (Sql server : servers) {
                assertThat(server.column("SELECT id FROM " + schema + ".t ORDER BY id"))
                        .isEqualTo(ids);
                assertThat(server.column(
                                "SELECT version FROM " + schema + ".\"t$history\" WHERE version > 0 ORDER BY version"))
                        .isEqualTo(ids);
            }
        } finally {
            // Other tests restart that server, which would load the catalog each time.
            servers.getLast().update("DROP CATALOG " + catalog.name());
        }
    }
}
