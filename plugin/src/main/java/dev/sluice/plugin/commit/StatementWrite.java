package dev.sluice.plugin.commit;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.pruning.FilePruner;
import dev.sluice.log.storage.TableStorage;
import dev.sluice.log.transaction.FileActions;
import dev.sluice.log.transaction.Operation;
import io.trino.filesystem.Location;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;

/**
 * What a statement wants to commit.
 *
 * @param reads the scans of the table that the actions depend on
 * @param ownFiles the files that the statement itself created, and no others: an add may also name a live file
 */
public record StatementWrite(
        SchemaTableName table,
        Operation operation,
        List<FilePruner> reads,
        List<Action> actions,
        List<Location> ownFiles,
        FileActions streamed) {
    public StatementWrite(
            SchemaTableName table,
            Operation operation,
            List<FilePruner> reads,
            List<Action> actions,
            List<Location> ownFiles) {
        this(table, operation, reads, actions, ownFiles, FileActions.NONE);
    }

    /** With actions on files that the statement did not write, however many. */
    public StatementWrite with(FileActions files) {
        return new StatementWrite(table, operation, reads, actions, ownFiles, files);
    }

    boolean isEmpty() {
        return actions.isEmpty() && streamed.isEmpty();
    }

    /** For a statement that wrote every file that it adds. */
    public static StatementWrite ofNewFiles(
            SchemaTableName table,
            TableStorage storage,
            Operation operation,
            List<FilePruner> reads,
            List<Action> actions) {
        return new StatementWrite(
                table,
                operation,
                reads,
                actions,
                Streams.stream(Iterables.filter(actions, AddFile.class))
                        .map(file -> storage.resolve(file.path()))
                        .toList());
    }
}
