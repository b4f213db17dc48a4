package dev.sluice.log.transaction;

import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The forms that an operation took as it lost races. Only the last can have been committed. */
final class Rebases {
    private final List<StagedOperation> forms = new ArrayList<>();
    private final Consumer<List<Location>> own;

    /** @param own takes the files that are written for a new form */
    Rebases(Consumer<List<Location>> own) {
        this.own = own;
    }

    StagedOperation next(StagedOperation original, Reconciler reconciler) {
        if (forms.isEmpty()) {
            forms.add(original);
        }
        forms.add(reconciler.rebase(own));
        return forms.getLast();
    }

    void deleteSuperseded(TableStorage storage, Set<Location> ownFiles, Consumer<List<Location>> discard) {
        if (!forms.isEmpty()) {
            SupersededWrites.delete(storage, forms, forms.getLast(), ownFiles, discard);
        }
    }
}
