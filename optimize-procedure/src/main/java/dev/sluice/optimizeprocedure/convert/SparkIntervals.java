package dev.sluice.optimizeprocedure.convert;

import dev.sluice.datafile.footer.Footer;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.Intervals;
import dev.sluice.log.schema.SchemaJson;

/** Spark stores an interval as a plain integer. Only its own schema, which it puts into the footer, tells them apart. */
final class SparkIntervals {
    private static final String SCHEMA_KEY = "org.apache.spark.sql.parquet.row.metadata";

    private SparkIntervals() {}

    /** A file's columns, with intervals in place of the integers that stand for them. */
    static DeltaStruct restore(DeltaStruct stored, Footer footer) {
        String schema = footer.properties().get(SCHEMA_KEY);
        return schema != null && schema.contains("\"interval ")
                ? (DeltaStruct) restore(stored, SchemaJson.parseSchema(schema))
                : stored;
    }

    private static DeltaType restore(DeltaType stored, DeltaType declared) {
        return switch (declared) {
            case DeltaPrimitive interval
            when interval.isInterval() && Intervals.storedAs(interval) == stored -> interval;
            case DeltaArray array
            when stored instanceof DeltaArray(DeltaType element, boolean nullable) ->
                new DeltaArray(restore(element, array.elementType()), nullable);
            case DeltaMap map
            when stored instanceof DeltaMap(DeltaType key, DeltaType value, boolean nullable) ->
                new DeltaMap(restore(key, map.keyType()), restore(value, map.valueType()), nullable);
            case DeltaStruct struct
            when stored instanceof DeltaStruct columns ->
                new DeltaStruct(columns.fields().stream()
                        .map(field -> struct.field(field.name())
                                .map(other -> field.withType(restore(field.type(), other.type())))
                                .orElse(field))
                        .toList());
            default -> stored;
        };
    }
}
