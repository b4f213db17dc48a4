package dev.sluice.optimizeprocedure.convert;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;

import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.footer.Footer;
import dev.sluice.datafile.footer.SchemaMismatchException;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.schema.LogicalTypeAnnotation.BsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.GeographyLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.GeometryLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;

/** The Delta types of a Parquet file's columns. All are nullable, since another file may lack them. */
public final class FileSchemas {
    private FileSchemas() {}

    public static DeltaStruct of(Footer footer) {
        return SparkIntervals.restore(of(footer.schema()), footer);
    }

    private static DeltaStruct of(FileField struct) {
        Set<String> names = new HashSet<>();
        List<DeltaField> fields = new ArrayList<>();
        for (FileField child : struct.children()) {
            checkArgument(
                    names.add(child.name().toLowerCase(ENGLISH)),
                    "it has two columns or fields named %s",
                    child.name());
            fields.add(new DeltaField(child.name(), typeOf(child)));
        }
        checkArgument(!fields.isEmpty(), "it has a group without fields");
        return new DeltaStruct(fields);
    }

    static DeltaType typeOf(FileField field) {
        if (field.isAlwaysNull()) {
            return DeltaPrimitive.VOID;
        }
        if (field.isPrimitive()) {
            return primitive(field);
        }
        if (field.isStruct()) {
            return isVariant(field) ? DeltaPrimitive.VARIANT : of(field);
        }
        return field.element()
                .<DeltaType>map(element -> new DeltaArray(typeOf(element), true))
                .or(() -> field.keyAndValue()
                        .map(entry -> new DeltaMap(typeOf(entry.getFirst()), typeOf(entry.getLast()), true)))
                .orElseThrow(() -> unsupported(field));
    }

    /** By its shape, since Spark 4.0 does not annotate it. */
    private static boolean isVariant(FileField group) {
        return group.children().size() > 1
                && group.children().stream()
                        .map(FileField::name)
                        .allMatch(Set.of("metadata", "value", "typed_value")::contains)
                && group.child("metadata")
                        .filter(FileField::isPrimitive)
                        .map(FileField::primitiveType)
                        .filter(type -> type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY
                                && type.getLogicalTypeAnnotation() == null
                                && type.isRepetition(Repetition.REQUIRED))
                        .isPresent();
    }

    static boolean isShredded(FileField field) {
        return (field.isStruct() && isVariant(field))
                ? field.child("typed_value").isPresent()
                : field.children().stream().anyMatch(FileSchemas::isShredded);
    }

    private static DeltaType primitive(FileField field) {
        return switch (field.primitiveType().getLogicalTypeAnnotation()) {
            case null ->
                switch (field.primitiveType().getPrimitiveTypeName()) {
                    case BOOLEAN -> DeltaPrimitive.BOOLEAN;
                    case INT32 -> DeltaPrimitive.INTEGER;
                    case INT64 -> DeltaPrimitive.LONG;
                    case INT96 -> DeltaPrimitive.TIMESTAMP;
                    case FLOAT -> DeltaPrimitive.FLOAT;
                    case DOUBLE -> DeltaPrimitive.DOUBLE;
                    case BINARY, FIXED_LEN_BYTE_ARRAY -> DeltaPrimitive.BINARY;
                };
            case StringLogicalTypeAnnotation _, EnumLogicalTypeAnnotation _, JsonLogicalTypeAnnotation _ ->
                DeltaPrimitive.STRING;
            case BsonLogicalTypeAnnotation _,
                    UUIDLogicalTypeAnnotation _,
                    GeometryLogicalTypeAnnotation _,
                    GeographyLogicalTypeAnnotation _ -> DeltaPrimitive.BINARY;
            case Float16LogicalTypeAnnotation _ -> DeltaPrimitive.FLOAT;
            case DateLogicalTypeAnnotation _ -> DeltaPrimitive.DATE;
            case TimestampLogicalTypeAnnotation time ->
                time.isAdjustedToUTC() ? DeltaPrimitive.TIMESTAMP : DeltaPrimitive.TIMESTAMP_NTZ;
            case DecimalLogicalTypeAnnotation decimal -> new DeltaDecimal(decimal.getPrecision(), decimal.getScale());
            case IntLogicalTypeAnnotation integer ->
                switch (integer.getBitWidth() * (integer.isSigned() ? 1 : 2)) {
                    case Byte.SIZE -> DeltaPrimitive.BYTE;
                    case Short.SIZE -> DeltaPrimitive.SHORT;
                    case Integer.SIZE -> DeltaPrimitive.INTEGER;
                    case Long.SIZE -> DeltaPrimitive.LONG;
                    default -> new DeltaDecimal(20, 0);
                };
            default -> throw unsupported(field);
        };
    }

    private static SchemaMismatchException unsupported(FileField field) {
        return field.mismatch("any type of Delta Lake");
    }

    /** A column or field of the file that the table's type has no place for. */
    public static Optional<FileField> firstExtra(FileField field, DeltaType type) {
        Stream<Optional<FileField>> inside =
                switch (type) {
                    case DeltaStruct struct ->
                        field.children().stream()
                                .map(child -> struct.field(child.name())
                                        // Of two names that differ only in case, one is read.
                                        .filter(known ->
                                                field.child(known.name()).equals(Optional.of(child)))
                                        .map(known -> firstExtra(child, known.type()))
                                        .orElse(Optional.of(child)));
                    case DeltaArray array ->
                        field.element().stream().map(element -> firstExtra(element, array.elementType()));
                    case DeltaMap map ->
                        field.keyAndValue().stream()
                                .flatMap(entry -> Stream.of(
                                        firstExtra(entry.getFirst(), map.keyType()),
                                        firstExtra(entry.getLast(), map.valueType())));
                    case DeltaPrimitive _, DeltaDecimal _ -> Stream.empty();
                };
        return inside.flatMap(Optional::stream).findFirst();
    }
}
