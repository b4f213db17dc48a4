package dev.sluice.datafile.column;

import dev.sluice.datafile.calendar.FileCalendars;
import dev.sluice.datafile.footer.FileField;
import dev.sluice.datafile.footer.Footer;
import dev.sluice.datafile.footer.SchemaMismatchException;
import dev.sluice.datafile.variant.VariantColumn;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaArray;
import dev.sluice.log.schema.DeltaDecimal;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.FieldName;
import dev.sluice.log.schema.Intervals;
import dev.sluice.log.schema.TypeMapping;
import io.trino.parquet.Field;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Finds the table's columns in one file, and works out how to read them. */
public final class ColumnResolver {
    private final FileField root;
    private final ColumnMappingMode mode;
    private final TypeMapping types;
    private final FileCalendars calendars;

    public ColumnResolver(Footer footer, ColumnMappingMode mode, TypeMapping types) {
        this.root = footer.schema();
        this.mode = mode;
        this.types = types;
        this.calendars = FileCalendars.of(footer.properties());
        if (mode == ColumnMappingMode.ID && !root.children().isEmpty() && !root.hasFieldIds()) {
            throw new SchemaMismatchException("the table maps columns by id, but the file has no field ids");
        }
    }

    /** The file's fields along a column's path; empty if the column is null in all of its rows. */
    public Optional<List<FileField>> locate(ColumnRef column) {
        if (isVoid(column.type())) {
            return Optional.empty();
        }
        List<FileField> path = new ArrayList<>();
        FileField parent = root;
        for (FieldName name : column.path()) {
            Optional<FileField> child = find(parent, name);
            if (child.isEmpty() || child.get().isAlwaysNull()) {
                return Optional.empty();
            }
            parent = child.get();
            path.add(parent);
        }
        return Optional.of(path);
    }

    /** Empty if the column is null in all of the file's rows. */
    public Optional<ColumnRead> read(ColumnRef column) {
        return locate(column).map(path -> {
            ColumnRead read = read(path.getLast(), column.type());
            for (FileField parent : path.subList(0, path.size() - 1).reversed()) {
                read = new ColumnRead(
                        parent.asRow(List.of(read.field())),
                        Conversion.toField(0).then(read.conversion()));
            }
            return read;
        });
    }

    /** Empty for the types that do not lie in a single leaf. */
    public Optional<LeafRead> readLeaf(FileField field, DeltaType type) {
        if (type == DeltaPrimitive.VARIANT || !(type instanceof DeltaPrimitive || type instanceof DeltaDecimal)) {
            return Optional.empty();
        }
        Type target = types.toTrino(type);
        Optional<LeafRead> read = Optional.empty();
        if (field.isPrimitive()) {
            read = type instanceof DeltaPrimitive primitive && primitive.isInterval()
                    ? readInterval(field, primitive, target)
                    : readPrimitive(field, target);
        }
        return Optional.of(read.orElseThrow(() -> field.mismatch(target.getDisplayName())));
    }

    private Optional<LeafRead> readInterval(FileField field, DeltaPrimitive interval, Type target) {
        Type number = types.toTrino(Intervals.storedAs(interval));
        Conversion show = TypeViews.between(field.name(), number, target);
        return NumberReads.of(field, number)
                .map(read -> new LeafRead(read.storedType(), read.conversion().then(show)));
    }

    private Optional<LeafRead> readPrimitive(FileField field, Type target) {
        PrimitiveType stored = field.primitiveType();
        PrimitiveTypeName physical = stored.getPrimitiveTypeName();
        boolean bytes = (physical == PrimitiveTypeName.BINARY || physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                && !(stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation)
                && !LogicalTypeAnnotation.float16Type().equals(stored.getLogicalTypeAnnotation());
        return switch (target) {
            case BooleanType _ ->
                Optional.of(LeafRead.unchanged(target)).filter(_ -> physical == PrimitiveTypeName.BOOLEAN);
            case VarcharType _, VarbinaryType _ ->
                Optional.of(LeafRead.unchanged(target)).filter(_ -> bytes);
            case DateType _ -> TimeReads.ofDate(stored, calendars);
            case TimestampType _ -> TimeReads.ofLocalTimestamp(stored, calendars);
            case TimestampWithTimeZoneType instant -> TimeReads.ofInstant(stored, instant, calendars);
            default -> NumberReads.of(field, target);
        };
    }

    private Optional<FileField> find(FileField parent, FieldName name) {
        if (!parent.isStruct()) {
            throw parent.mismatch("a struct");
        }
        if (mode == ColumnMappingMode.ID && name.id().isPresent()) {
            return parent.child(name.id().getAsInt());
        }
        return parent.child(name.physicalName());
    }

    private ColumnRead read(FileField field, DeltaType type) {
        if (isVoid(type) || field.isAlwaysNull()) {
            return new ColumnRead(field.asOutline(), Conversion.toNulls(types.toTrino(type)));
        }
        return switch (type) {
            case DeltaStruct struct -> readStruct(field, struct);
            case DeltaArray array -> readArray(field, array);
            case DeltaMap map -> readMap(field, map);
            case DeltaPrimitive.VARIANT -> readVariant(field);
            case DeltaPrimitive _, DeltaDecimal _ -> {
                LeafRead leaf = readLeaf(field, type).orElseThrow();
                yield new ColumnRead(field.asLeaf(leaf.storedType()), DictionaryConversion.of(leaf.conversion()));
            }
        };
    }

    private ColumnRead readStruct(FileField field, DeltaStruct struct) {
        List<Field> stored = new ArrayList<>();
        List<Conversion> fields = new ArrayList<>();
        boolean unchanged = true;
        for (DeltaField child : struct.fields()) {
            Optional<FileField> found = find(field, FieldName.of(child, mode)).filter(_ -> !isVoid(child.type()));
            if (found.isEmpty()) {
                fields.add(Conversion.toNulls(types.toTrino(child.type())));
                unchanged = false;
                continue;
            }
            ColumnRead read = read(found.get(), child.type());
            int index = stored.size();
            stored.add(read.field());
            fields.add(row -> read.conversion().apply(((RowBlock) row).getFieldBlock(index)));
            unchanged &= read.conversion() == Conversion.NONE;
        }
        // With none of its fields in the file, a struct is still null in some rows and not in others.
        return new ColumnRead(
                stored.isEmpty() ? field.asOutline() : field.asRow(stored),
                unchanged
                        ? Conversion.NONE
                        : Conversion.of(
                                RowBlock.class,
                                row -> row.createProjection(fields.stream()
                                        .map(child -> child.apply(row))
                                        .toArray(Block[]::new))));
    }

    private ColumnRead readArray(FileField field, DeltaArray array) {
        ColumnRead element = read(field.element().orElseThrow(() -> field.mismatch("an array")), array.elementType());
        return new ColumnRead(field.asArray(element.field()), Conversion.ofElements(element.conversion()));
    }

    private ColumnRead readMap(FileField field, DeltaMap map) {
        List<FileField> entry = field.keyAndValue().orElseThrow(() -> field.mismatch("a map"));
        ColumnRead key = read(entry.getFirst(), map.keyType());
        ColumnRead value = read(entry.getLast(), map.valueType());
        // A map block hashes its keys only at the first look-up, so until then it can hold the file's types.
        MapType target = (MapType) types.toTrino(map);
        return new ColumnRead(
                field.asMap(target, key.field(), value.field()),
                Conversion.ofEntries(target, key.conversion(), value.conversion()));
    }

    private ColumnRead readVariant(FileField field) {
        VariantColumn column = new VariantColumn(field);
        Type target = types.toTrino(DeltaPrimitive.VARIANT);
        return new ColumnRead(column.field(), block -> column.assemble(block, target));
    }

    private static boolean isVoid(DeltaType type) {
        return type == DeltaPrimitive.VOID
                || (type instanceof DeltaStruct struct && struct.fields().isEmpty());
    }
}
