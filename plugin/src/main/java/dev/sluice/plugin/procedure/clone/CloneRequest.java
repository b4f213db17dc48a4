package dev.sluice.plugin.procedure.clone;

import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.plugin.procedure.AsOf;
import io.trino.spi.connector.SchemaTableName;
import java.util.Optional;

/** The arguments of one clone. */
record CloneRequest(
        SchemaTableName source,
        SchemaTableName target,
        CloneMode mode,
        AsOf asOf,
        Optional<String> location,
        boolean replace) {}
