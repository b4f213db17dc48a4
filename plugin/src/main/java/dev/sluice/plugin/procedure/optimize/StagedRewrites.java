package dev.sluice.plugin.procedure.optimize;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.ChangeFile;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.StagedOperation;
import dev.sluice.log.transaction.TableTransaction;
import dev.sluice.optimizeprocedure.compaction.Goal;
import dev.sluice.optimizeprocedure.compaction.Rewrite;
import dev.sluice.optimizeprocedure.compaction.Workbench;
import dev.sluice.optimizeprocedure.staged.NetChanges;
import dev.sluice.optimizeprocedure.staged.NewFilePacking;
import dev.sluice.plugin.transaction.WrittenTable;
import java.util.ArrayList;
import java.util.List;

/** Writes on the coordinator what several statements need to share a commit: one change feed, and few files. */
public record StagedRewrites(Workbenches workbenches) {
    private static final int FILES_AT_ONCE = 8;

    /** Returns the actions to stage last. The table's transaction owns their files. */
    public List<Action> complete(WrittenTable table) {
        TableTransaction write = table.write();
        TableStorage storage = table.base().storage();
        TableHeader header = table.base().header();
        Workbench bench = workbenches.open(table.session(), storage, FILES_AT_ONCE);
        Goal goal = Goal.of(header, Goal.Scope.AFTER_WRITE, workbenches.targetBytes(table.session(), header));
        StagedOperation net = write.staged();

        List<Action> actions = new ArrayList<>();
        // Before packing, which keeps the rows' origins only if the table tracks rows.
        if (header.configuration().isEnabled(TableConfiguration.CHANGE_DATA_FEED)) {
            List<ChangeFile> changes =
                    NetChanges.write(bench, Rewrite.of(header, goal).target(), table.origins(), net);
            write.own(changes.stream().map(file -> storage.resolve(file.path())).toList());
            actions.addAll(changes);
        }
        actions.addAll(NewFilePacking.pack(bench, header, goal, table.origins(), net, write::ownAdded));
        return actions;
    }
}
