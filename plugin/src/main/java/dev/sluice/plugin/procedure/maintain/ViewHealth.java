package dev.sluice.plugin.procedure.maintain;

import dev.sluice.optimizeprocedure.health.TableHealth;
import dev.sluice.plugin.view.SqlNames;
import dev.sluice.plugin.view.Standing;
import dev.sluice.plugin.view.ViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import java.time.Instant;
import java.util.Optional;

/** What a materialized view needs. */
record ViewHealth(ViewDefinition definition, Standing standing, Instant now) {
    /** Trino runs no {@code ALTER TABLE ... EXECUTE} on a view, so one call stands for all remedies of its storage. */
    Optional<String> statement(String catalog, SchemaTableName name, TableHealth storage) {
        if (needsRefresh()) {
            return Optional.of("REFRESH MATERIALIZED VIEW " + SqlNames.quote(catalog, name));
        }
        return Optional.of("CALL %s.system.maintain(%s, %s)"
                        .formatted(
                                SqlNames.quote(catalog),
                                SqlNames.literal(name.getSchemaName()),
                                SqlNames.literal(name.getTableName())))
                .filter(_ -> !storage.remedies().isEmpty());
    }

    /** A refresh does nothing for a view that is never known to be fresh, unless its grace period is over. */
    private boolean needsRefresh() {
        return standing instanceof Standing.Untracked untracked
                ? definition
                        .gracePeriod()
                        .filter(grace -> grace.isPositive()
                                && untracked.refreshed().plus(grace).isBefore(now))
                        .isPresent()
                : standing.isRefreshable();
    }
}
