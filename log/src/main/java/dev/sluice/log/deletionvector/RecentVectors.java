package dev.sluice.log.deletionvector;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import dev.sluice.cache.read.AccessScope;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.action.DeletionVectorDescriptor;
import dev.sluice.log.storage.TableStorage;
import io.trino.filesystem.Location;
import java.time.Duration;

/** The vectors that racing commits have just read or written, since those that wait behind them need the same ones. */
public final class RecentVectors {
    private static final long MAX_BYTES = 16 << 20;
    private static final long ENTRY_BYTES = 1024;

    private final Cache<Key, DeletionVector> vectors = Caffeine.newBuilder()
            .maximumWeight(MAX_BYTES)
            .<Key, DeletionVector>weigher((_, vector) -> Ints.saturatedCast(ENTRY_BYTES + vector.retainedSizeInBytes()))
            .expireAfterAccess(Duration.ofMinutes(1))
            .build();

    private record Key(AccessScope scope, Location table, DeletionVectorDescriptor descriptor) {}

    public DeletionVector deletedRows(TableStorage storage, AddFile file) {
        return file.deletionVector()
                .map(descriptor -> vectors.get(
                        new Key(storage.scope(), storage.root(), descriptor),
                        _ -> DeletionVectors.read(storage, descriptor, file.path())))
                .orElse(DeletionVector.EMPTY);
    }

    public void remember(TableStorage storage, DeletionVectorDescriptor descriptor, DeletionVector vector) {
        vectors.put(new Key(storage.scope(), storage.root(), descriptor), vector);
    }
}
