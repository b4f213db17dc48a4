package dev.sluice.optimizeprocedure.compaction;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.json.LogJson;
import java.util.Optional;

/**
 * The tag by which a rewrite knows its own files again, and leaves them alone however small they came out.
 *
 * @param run the same for all files of one commit
 * @param arrangement see {@link Arrangement#fingerprint}
 */
record RunMark(String run, long targetBytes, String arrangement) {
    static final String TAG = "sluice.optimize";

    private static final int VERSION = 1;

    /** A tag that is damaged or of a later version counts as none, which costs at most one more rewrite. */
    static Optional<RunMark> of(AddFile file) {
        String text = file.tags().get(TAG);
        try {
            return Optional.ofNullable(text == null ? null : LogJson.MAPPER.readTree(text))
                    .filter(mark -> mark.path("version").asInt() == VERSION)
                    .map(mark -> new RunMark(
                            mark.path("run").asText(),
                            mark.path("targetBytes").asLong(),
                            mark.path("arrangement").asText()));
        } catch (JsonProcessingException _) {
            return Optional.empty();
        }
    }

    String toJson() {
        return LogJson.newObject()
                .put("version", VERSION)
                .put("run", run)
                .put("targetBytes", targetBytes)
                .put("arrangement", arrangement)
                .toString();
    }
}
