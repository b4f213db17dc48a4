package dev.sluice.optimizeprocedure.dropped;

import dev.sluice.log.concurrent.Parallel;
import java.util.List;

/** The list of a schema's dropped tables, with one record for each table's location. */
public interface DropRecords {
    List<DroppedTable> readAll(Parallel parallel);

    void write(DroppedTable table);

    /** Never fails. A record that is left over has no mark, and goes when it expires. */
    void remove(DroppedTable table);
}
