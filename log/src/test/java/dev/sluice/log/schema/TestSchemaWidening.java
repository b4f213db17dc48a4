package dev.sluice.log.schema;

import static dev.sluice.log.schema.DeltaPrimitive.DOUBLE;
import static dev.sluice.log.schema.DeltaPrimitive.INTEGER;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

final class TestSchemaWidening {
    @Test
    void widensOnlyAsTheProtocolAllows() {
        List<DeltaType> types = ImmutableList.<DeltaType>builder()
                .add(DeltaPrimitive.values())
                .add(new DeltaDecimal(3, 0), new DeltaDecimal(5, 2), new DeltaDecimal(38, 0), new DeltaDecimal(38, 38))
                .build();
        for (DeltaType known : types) {
            for (DeltaType other : types) {
                assertThat(SchemaWidening.widened(known, other))
                        .matches(wide -> wide.equals(known) || TypeWidening.isWidening(known, wide));
            }
        }
        assertThat(SchemaWidening.widened(INTEGER, new DeltaDecimal(5, 2))).isEqualTo(new DeltaDecimal(12, 2));
        assertThat(SchemaWidening.widened(new DeltaDecimal(5, 0), new DeltaDecimal(5, 2)))
                .isEqualTo(new DeltaDecimal(7, 2));
        assertThat(SchemaWidening.widened(LONG, new DeltaDecimal(3, 0))).isEqualTo(LONG);
        assertThat(SchemaWidening.widened(LONG, DOUBLE)).isEqualTo(LONG);
    }

    @Test
    void knownFieldsKeepTheirPlaceAndRules() {
        DeltaField id = new DeltaField("Id", INTEGER, false, Map.of());
        DeltaField note = new DeltaField("note", STRING);
        DeltaStruct known = items(false, id);
        DeltaStruct other = items(true, note, new DeltaField("id", LONG));
        assertThat(SchemaWidening.merged(known, other)).isEqualTo(items(false, id.withType(LONG), note));
        assertThat(SchemaWidening.widened(known, other)).isEqualTo(items(false, id.withType(LONG)));
        assertThat(SchemaWidening.extended(known, other, UnaryOperator.identity()))
                .isEqualTo(items(false, id, note));
    }

    private static DeltaStruct items(boolean containsNull, DeltaField... fields) {
        return new DeltaStruct(
                List.of(new DeltaField("items", new DeltaArray(new DeltaStruct(List.of(fields)), containsNull))));
    }
}
