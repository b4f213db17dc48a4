package dev.sluice.log.schema;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Streams;
import io.trino.spi.TrinoException;
import io.trino.spi.type.Timestamps;
import java.util.List;

/** The type changes that the protocol allows, and their record in a field's metadata. */
public final class TypeWidening {
    public static final String TYPE_CHANGES = "delta.typeChanges";

    /** How many days from 1970, either way, a date may lie to have a midnight in 64 bits of microseconds. */
    public static final long LAST_TIMESTAMP_DAY = Long.MAX_VALUE / Timestamps.MICROSECONDS_PER_DAY;

    private static final List<DeltaType> INTEGERS =
            List.of(DeltaPrimitive.BYTE, DeltaPrimitive.SHORT, DeltaPrimitive.INTEGER, DeltaPrimitive.LONG);

    private TypeWidening() {}

    public static boolean isWidening(DeltaType from, DeltaType to) {
        if (to instanceof DeltaDecimal wide) {
            if (from instanceof DeltaDecimal narrow) {
                return wide.scale() >= narrow.scale()
                        && wide.precision() - wide.scale() >= narrow.precision() - narrow.scale();
            }
            return INTEGERS.contains(from)
                    && wide.precision() - wide.scale() >= (from == DeltaPrimitive.LONG ? 20 : 10);
        }
        if (to == DeltaPrimitive.DOUBLE) {
            return from == DeltaPrimitive.FLOAT || (INTEGERS.contains(from) && from != DeltaPrimitive.LONG);
        }
        if (to == DeltaPrimitive.TIMESTAMP_NTZ) {
            return from == DeltaPrimitive.DATE;
        }
        return INTEGERS.contains(from) && INTEGERS.indexOf(from) < INTEGERS.indexOf(to);
    }

    /** Readers must fail on a recorded change that they cannot apply. */
    public static void checkRecordedChanges(DeltaStruct schema) {
        for (DeltaField field : schema.allFields()) {
            for (JsonNode change : changes(field)) {
                DeltaType from = SchemaJson.parseType(change.path("fromType"));
                DeltaType to = SchemaJson.parseType(change.path("toType"));
                if (!from.equals(to) && !isWidening(from, to)) {
                    throw new TrinoException(
                            SLUICE_UNSUPPORTED_FEATURE,
                            "The type of %s was changed from %s to %s, which is not a supported widening"
                                    .formatted(field.name(), from.toJson(), to.toJson()));
                }
            }
        }
    }

    static boolean wasFloat(DeltaField field) {
        return field.type() == DeltaPrimitive.DOUBLE
                && Streams.stream(changes(field))
                        .anyMatch(change -> change.path("fromType").asText().equals("float"));
    }

    public static JsonNode changes(DeltaField field) {
        return field.metadata().getOrDefault(TYPE_CHANGES, MissingNode.getInstance());
    }
}
