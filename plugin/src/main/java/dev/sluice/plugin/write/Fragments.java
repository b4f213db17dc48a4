package dev.sluice.plugin.write;

import static com.google.common.base.Verify.verify;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.airlift.slice.Slices.utf8Slice;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.sluice.log.action.Action;
import dev.sluice.log.action.ActionKind;
import dev.sluice.log.action.ActionParser;
import dev.sluice.log.action.ActionWriter;
import dev.sluice.log.action.AddFile;
import dev.sluice.log.error.Failures;
import dev.sluice.log.json.LogJson;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Workers tell the coordinator what they wrote in the log's own format, one action a fragment. A
 * {@linkplain CarriedFiles carried file} follows its action, after a line break.
 */
public final class Fragments {
    private Fragments() {}

    static List<Slice> encode(List<? extends Action> actions) {
        return actions.stream()
                .map(action -> utf8Slice(ActionWriter.toJson(action).toString()))
                .toList();
    }

    static Slice encode(AddFile file, Slice content) {
        return new DynamicSliceOutput(content.length())
                .appendBytes(utf8Slice(ActionWriter.toJson(file) + "\n"))
                .appendBytes(content)
                .slice();
    }

    public static CarriedFiles carried(Collection<Slice> fragments) {
        return new CarriedFiles(fragments.stream()
                .filter(fragment -> actionEnd(fragment) < fragment.length())
                .collect(toImmutableMap(
                        fragment -> ((AddFile) decode(fragment)).path(),
                        fragment -> fragment.slice(actionEnd(fragment), fragment.length() - actionEnd(fragment)))));
    }

    private static int actionEnd(Slice fragment) {
        int lineBreak = fragment.indexOfByte((byte) '\n');
        return lineBreak < 0 ? fragment.length() : lineBreak + 1;
    }

    /** Refuses a carried file, which would be committed without ever being written. */
    public static List<Action> decode(Collection<Slice> fragments) {
        verify(carried(fragments).contents().isEmpty(), "A writer has left its file to a step that writes none");
        return decodeCarrying(fragments);
    }

    /** For a caller that also writes the files that {@link #carried} finds. */
    public static List<Action> decodeCarrying(Collection<Slice> fragments) {
        return fragments.stream().map(Fragments::decode).toList();
    }

    private static Action decode(Slice fragment) {
        Slice line = fragment.slice(0, actionEnd(fragment));
        JsonNode json = Failures.unchecked(() -> LogJson.MAPPER.readTree(line.getInput()));
        Map.Entry<String, JsonNode> action = Iterables.getOnlyElement(json.properties());
        return ActionParser.parse(ActionKind.named(action.getKey()).orElseThrow(), action.getValue());
    }
}
