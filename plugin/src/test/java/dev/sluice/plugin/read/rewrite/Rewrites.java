package dev.sluice.plugin.read.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import io.trino.testing.MaterializedResult;

/** Holds queries against themselves without automatic use. */
final class Rewrites {
    static final String FROM_VIEW = "from materialized view s.";

    private Rewrites() {}

    static Lake off(Lake lake) {
        return lake.with("materialized_view_rewrite_enabled", "false");
    }

    static void createFresh(Lake lake, String view, String query) {
        lake.run("CREATE OR REPLACE MATERIALIZED VIEW %s AS %s".formatted(view, query));
        lake.run("REFRESH MATERIALIZED VIEW " + view);
    }

    static String plan(Lake lake, String query) {
        return (String) lake.value("EXPLAIN " + query);
    }

    static void assertUses(Lake lake, String view, String query) {
        assertThat(plan(lake, query)).as(query).contains(FROM_VIEW + view + "@");
        assertSameAnswer(lake, query, query);
    }

    static void assertUsesNone(Lake lake, String query) {
        assertThat(plan(lake, query)).as(query).doesNotContain(FROM_VIEW);
        assertSameAnswer(lake, query, query);
    }

    static void assertSameAnswer(Lake lake, String query, String description) {
        MaterializedResult expected = off(lake).run(query);
        MaterializedResult actual = lake.run(query);
        assertThat(actual.getTypes()).as(description).isEqualTo(expected.getTypes());
        assertThat(actual.getMaterializedRows())
                .as(description)
                .containsExactlyInAnyOrderElementsOf(expected.getMaterializedRows());
    }
}
