package dev.sluice.log.parquet;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.apache.parquet.schema.Type.Repetition.OPTIONAL;
import static org.apache.parquet.schema.Type.Repetition.REQUIRED;

import com.google.common.collect.ImmutableMap;
import dev.sluice.log.lists.MoreLists;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.Intervals;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeOperators;
import io.trino.spi.type.VarbinaryType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/** How Delta types are laid out in the Parquet files that Sluice writes, data files and checkpoints alike. */
public final class ParquetSchemas {
    /**
     * An unshredded variant. It carries no VARIANT annotation, which older Parquet libraries reject, and has its value
     * first, because Trino's reader goes by position.
     */
    private static final DeltaStruct VARIANT_LAYOUT = new DeltaStruct(List.of(
            new DeltaField("value", DeltaPrimitive.BINARY, false, Map.of()),
            new DeltaField("metadata", DeltaPrimitive.BINARY, false, Map.of())));

    private static final int MAX_INT32_PRECISION = 9;

    private final ColumnMappingMode mode;
    private final TypeOperators operators;
    private final Map<List<String>, Type> primitiveTypes = new HashMap<>();

    private ParquetSchemas(ColumnMappingMode mode, TypeOperators operators) {
        this.mode = mode;
        this.operators = operators;
    }

    /** A file's schema in Parquet's terms, and the Trino type of each leaf. */
    public record FileSchema(MessageType message, Map<List<String>, Type> primitiveTypes) {}

    /** The schema of a file with these columns, less those that are not stored. */
    public static FileSchema fileSchema(DeltaStruct columns, ColumnMappingMode mode, TypeOperators operators) {
        ParquetSchemas schemas = new ParquetSchemas(mode, operators);
        MessageType message = new MessageType("table", schemas.fields(columns, List.of()));
        return new FileSchema(message, ImmutableMap.copyOf(schemas.primitiveTypes));
    }

    /** Whether a type has a place in a file. Void has none, and so neither has a container of nothing else. */
    public static boolean isStored(DeltaType type) {
        return switch (type) {
            case DeltaPrimitive primitive -> primitive != DeltaPrimitive.VOID;
            case DeltaDecimal _ -> true;
            case DeltaArray array -> isStored(array.elementType());
            case DeltaMap map -> isStored(map.keyType()) && isStored(map.valueType());
            case DeltaStruct struct -> struct.fields().stream().anyMatch(field -> isStored(field.type()));
        };
    }

    /**
     * The type of the blocks that the Parquet writer takes for a stored type. Timestamps are microseconds in a bigint,
     * a variant is a row of value and metadata, and rows lack the fields that are not stored.
     */
    public static Type storageType(DeltaType type, TypeOperators operators) {
        return switch (type) {
            case DeltaPrimitive.BOOLEAN -> BooleanType.BOOLEAN;
            case DeltaPrimitive.BYTE -> TinyintType.TINYINT;
            case DeltaPrimitive.SHORT -> SmallintType.SMALLINT;
            case DeltaPrimitive.INTEGER -> IntegerType.INTEGER;
            case DeltaPrimitive.LONG, DeltaPrimitive.TIMESTAMP, DeltaPrimitive.TIMESTAMP_NTZ -> BIGINT;
            case DeltaPrimitive.FLOAT -> RealType.REAL;
            case DeltaPrimitive.DOUBLE -> DoubleType.DOUBLE;
            case DeltaPrimitive.STRING -> VARCHAR;
            case DeltaPrimitive.BINARY -> VarbinaryType.VARBINARY;
            case DeltaPrimitive.DATE -> DateType.DATE;
            case DeltaPrimitive.VARIANT -> storageType(VARIANT_LAYOUT, operators);
            case DeltaPrimitive.VOID -> throw new IllegalArgumentException("void is never stored");
            case DeltaPrimitive interval -> storageType(Intervals.storedAs(interval), operators);
            case DeltaDecimal decimal -> DecimalType.createDecimalType(decimal.precision(), decimal.scale());
            case DeltaArray array -> new ArrayType(storageType(array.elementType(), operators));
            case DeltaMap map ->
                new MapType(storageType(map.keyType(), operators), storageType(map.valueType(), operators), operators);
            case DeltaStruct struct ->
                RowType.anonymous(struct.fields().stream()
                        .map(DeltaField::type)
                        .filter(ParquetSchemas::isStored)
                        .map(field -> storageType(field, operators))
                        .toList());
        };
    }

    private List<org.apache.parquet.schema.Type> fields(DeltaStruct struct, List<String> path) {
        List<org.apache.parquet.schema.Type> fields = new ArrayList<>();
        for (DeltaField field : struct.fields()) {
            if (isStored(field.type())) {
                org.apache.parquet.schema.Type stored =
                        field(field.physicalName(mode), field.type(), field.nullable(), path);
                boolean hasId = mode != ColumnMappingMode.NONE && field.id().isPresent();
                fields.add(hasId ? stored.withId(field.id().getAsInt()) : stored);
            }
        }
        return fields;
    }

    private org.apache.parquet.schema.Type field(String name, DeltaType type, boolean nullable, List<String> parent) {
        Repetition repetition = nullable ? OPTIONAL : REQUIRED;
        List<String> path = MoreLists.append(parent, name);
        return switch (type) {
            case DeltaPrimitive.VARIANT -> field(name, VARIANT_LAYOUT, nullable, parent);
            case DeltaStruct struct -> new GroupType(repetition, name, fields(struct, path));
            case DeltaArray array ->
                Types.buildGroup(repetition)
                        .as(LogicalTypeAnnotation.listType())
                        .addField(new GroupType(
                                Repetition.REPEATED,
                                "list",
                                field(
                                        "element",
                                        array.elementType(),
                                        array.containsNull(),
                                        MoreLists.append(path, "list"))))
                        .named(name);
            case DeltaMap map -> {
                List<String> entry = MoreLists.append(path, "key_value");
                yield Types.buildGroup(repetition)
                        .as(LogicalTypeAnnotation.mapType())
                        .addField(new GroupType(
                                Repetition.REPEATED,
                                "key_value",
                                field("key", map.keyType(), false, entry),
                                field("value", map.valueType(), map.valueContainsNull(), entry)))
                        .named(name);
            }
            case DeltaDecimal decimal -> {
                primitiveTypes.put(path, storageType(type, operators));
                yield decimal(decimal, repetition)
                        .as(LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision()))
                        .named(name);
            }
            case DeltaPrimitive primitive -> {
                primitiveTypes.put(path, storageType(type, operators));
                yield primitive(primitive, repetition).named(name);
            }
        };
    }

    private static Types.PrimitiveBuilder<PrimitiveType> primitive(DeltaPrimitive type, Repetition repetition) {
        return switch (type) {
            case BOOLEAN -> Types.primitive(PrimitiveTypeName.BOOLEAN, repetition);
            case BYTE ->
                Types.primitive(PrimitiveTypeName.INT32, repetition).as(LogicalTypeAnnotation.intType(8, true));
            case SHORT ->
                Types.primitive(PrimitiveTypeName.INT32, repetition).as(LogicalTypeAnnotation.intType(16, true));
            case INTEGER -> Types.primitive(PrimitiveTypeName.INT32, repetition);
            case LONG -> Types.primitive(PrimitiveTypeName.INT64, repetition);
            case FLOAT -> Types.primitive(PrimitiveTypeName.FLOAT, repetition);
            case DOUBLE -> Types.primitive(PrimitiveTypeName.DOUBLE, repetition);
            case STRING -> Types.primitive(PrimitiveTypeName.BINARY, repetition).as(LogicalTypeAnnotation.stringType());
            case BINARY -> Types.primitive(PrimitiveTypeName.BINARY, repetition);
            case DATE -> Types.primitive(PrimitiveTypeName.INT32, repetition).as(LogicalTypeAnnotation.dateType());
            case TIMESTAMP, TIMESTAMP_NTZ ->
                Types.primitive(PrimitiveTypeName.INT64, repetition)
                        .as(LogicalTypeAnnotation.timestampType(type == DeltaPrimitive.TIMESTAMP, TimeUnit.MICROS));
            case VARIANT, VOID -> throw new IllegalArgumentException(type + " is not a Parquet primitive");
            default -> primitive(Intervals.storedAs(type), repetition);
        };
    }

    private static Types.PrimitiveBuilder<PrimitiveType> decimal(DeltaDecimal type, Repetition repetition) {
        if (type.precision() <= MAX_INT32_PRECISION) {
            return Types.primitive(PrimitiveTypeName.INT32, repetition);
        }
        if (type.isShort()) {
            return Types.primitive(PrimitiveTypeName.INT64, repetition);
        }
        int bytes = BigInteger.TEN.pow(type.precision()).toByteArray().length;
        return Types.primitive(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY, repetition)
                .length(bytes);
    }
}
