package dev.sluice.plugin.procedure.undrop;

import dev.sluice.plugin.ddl.DroppedTables;
import dev.sluice.plugin.procedure.ProcedureModule;

public final class UndropModule extends ProcedureModule {
    @Override
    protected void configure() {
        add(DroppedTables.class, VisibleDrops.class);
        add(UndropTable.class, PurgeDroppedTables.class, DroppedTablesTable.class);
    }
}
