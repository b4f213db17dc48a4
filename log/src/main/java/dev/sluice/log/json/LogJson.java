package dev.sluice.log.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.OptionalLong;

/** The one JSON configuration of the log. */
public final class LogJson {
    /** The most bytes that one action may take. A schema of 10,000 columns takes about 3 MB. */
    public static final int MAX_ACTION_BYTES = 64 << 20;

    public static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(MAX_ACTION_BYTES)
                            .maxNameLength(MAX_ACTION_BYTES)
                            .maxNumberLength(10_000)
                            .maxNestingDepth(2_000)
                            .build())
                    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                    .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                    .build())
            .build();

    private LogJson() {}

    public static ObjectNode newObject() {
        return MAPPER.createObjectNode();
    }

    /** Of a list, a map or a record. */
    public static String toText(Object value) {
        return MAPPER.valueToTree(value).toString();
    }

    /** Empty unless the member is a number that is not negative. */
    public static OptionalLong count(JsonNode json, String member) {
        JsonNode value = json.path(member);
        return value.canConvertToLong() && value.longValue() >= 0
                ? OptionalLong.of(value.longValue())
                : OptionalLong.empty();
    }
}
