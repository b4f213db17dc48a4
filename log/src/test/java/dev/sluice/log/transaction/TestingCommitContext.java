package dev.sluice.log.transaction;

import dev.sluice.log.action.SetTransaction;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Commits in the name of nobody, and deletes what is discarded. */
public record TestingCommitContext(Optional<SetTransaction> batch, List<CommitHook> hooks) implements CommitContext {
    public TestingCommitContext(CommitHook... hooks) {
        this(Optional.empty(), List.of(hooks));
    }

    public TestingCommitContext asBatch(String application, long version) {
        return new TestingCommitContext(
                Optional.of(new SetTransaction(application, version, OptionalLong.empty())), hooks);
    }

    @Override
    public Author author() {
        return new Author("user", "query", "cluster", "test", Optional.empty());
    }

    @Override
    public OptionalLong observe(OperationKind kind, Supplier<OptionalLong> commit) {
        return commit.get();
    }

    @Override
    public TrinoException explain(TrinoException failure) {
        return failure;
    }

    @Override
    public void discard(TableStorage storage, List<Location> files) {
        try {
            storage.fileSystem().deleteFiles(files);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
