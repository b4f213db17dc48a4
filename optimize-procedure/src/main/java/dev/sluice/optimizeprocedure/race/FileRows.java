package dev.sluice.optimizeprocedure.race;

import dev.sluice.log.action.AddFile;
import dev.sluice.log.deletionvector.DeletionVector;
import dev.sluice.log.storage.LogPaths;

/** Some rows of a file, by their positions. */
record FileRows(AddFile file, DeletionVector rows) {
    String key() {
        return LogPaths.key(file.path());
    }
}
