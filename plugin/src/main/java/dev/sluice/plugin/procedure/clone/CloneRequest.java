package dev.sluice.plugin.procedure.clone;

import dev.sluice.optimizeprocedure.origin.CloneMode;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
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
        boolean replace) {
    static final Parameter<String> SOURCE_SCHEMA =
            Parameter.text("source_schema", "The schema to clone from").required();
    static final Parameter<String> SOURCE_TABLE =
            Parameter.text("source_table", "The table to clone").required();
    static final Parameter<String> TARGET_SCHEMA =
            Parameter.text("target_schema", "The clone's schema").required();
    static final Parameter<String> TARGET_TABLE =
            Parameter.text("target_table", "The clone's name").required();
    static final Parameter<CloneMode> MODE =
            Parameter.choice("mode", "'deep' copies the files, and 'shallow' only names them", CloneMode.class);
    static final Parameter<String> LOCATION =
            Parameter.text("location", "The folder of a clone that is to be an external table");
    static final Parameter<Boolean> REPLACE = Parameter.flag("replace", "Make the target a clone even if it exists");

    static CloneRequest of(Invocation invocation, SchemaTableName source, SchemaTableName target) {
        return new CloneRequest(
                source,
                target,
                invocation.get(MODE).orElse(CloneMode.DEEP),
                AsOf.of(invocation),
                invocation.get(LOCATION),
                invocation.isSet(REPLACE));
    }
}
