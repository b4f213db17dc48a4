package dev.sluice.plugin.write.merge;

import static io.airlift.slice.Slices.wrappedBuffer;

import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionWriter;
import io.airlift.json.JsonCodec;
import io.airlift.json.JsonCodecFactory;
import io.airlift.slice.Slice;
import java.util.Optional;

/**
 * One item of what a writer tells the coordinator.
 *
 * @param action a new data or change file, as the log spells it
 */
public record MergeFragment(Optional<String> action, Optional<FileChange> change, long insertedRows) {
    private static final JsonCodec<MergeFragment> CODEC = new JsonCodecFactory().jsonCodec(MergeFragment.class);

    static MergeFragment of(Action written) {
        return new MergeFragment(Optional.of(ActionWriter.toJson(written).toString()), Optional.empty(), 0);
    }

    static MergeFragment of(FileChange change) {
        return new MergeFragment(Optional.empty(), Optional.of(change), 0);
    }

    static MergeFragment ofInserted(long rows) {
        return new MergeFragment(Optional.empty(), Optional.empty(), rows);
    }

    static MergeFragment decode(Slice bytes) {
        return CODEC.fromJson(bytes.getBytes());
    }

    Slice encode() {
        return wrappedBuffer(CODEC.toJsonBytes(this));
    }
}
