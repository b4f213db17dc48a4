package dev.sluice.log.files;

import dev.sluice.log.bounds.ColumnBounds;
import dev.sluice.log.schema.ColumnRef;
import java.util.Optional;

/** Where the decoded bounds of a chunk outlast it, for a chunk that is in memory only while a scan needs it. */
public interface BoundsShelf {
    BoundsShelf NONE = new BoundsShelf() {
        @Override
        public Optional<ColumnBounds> find(ColumnRef column) {
            return Optional.empty();
        }

        @Override
        public void keep(ColumnRef column, ColumnBounds bounds) {}
    };

    Optional<ColumnBounds> find(ColumnRef column);

    void keep(ColumnRef column, ColumnBounds bounds);
}
