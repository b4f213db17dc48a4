package dev.sluice.plugin.procedure.index;

import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.execute.Execution;

/** One run of {@code build_index}. */
public record IndexBuild(TableEntry table, long version, ColumnMappingMode mappingMode) implements Execution {
    static final String NAME = "BUILD_INDEX";

    @Override
    public String procedure() {
        return NAME;
    }
}
