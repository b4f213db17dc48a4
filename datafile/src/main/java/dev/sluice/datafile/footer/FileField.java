package dev.sluice.datafile.footer;

import static com.google.common.base.Preconditions.checkArgument;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.sluice.log.lists.MoreLists;
import io.trino.parquet.Field;
import io.trino.parquet.GroupField;
import io.trino.parquet.PrimitiveField;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.ListIterator;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;

/** A node of a Parquet file's schema, which can describe itself to Trino's reader. */
public final class FileField {
    private final org.apache.parquet.schema.Type type;
    private final String spelling;
    private final int ordinal;
    private final List<String> path;
    private final int repetitionLevel;
    private final int definitionLevel;
    private final boolean repeated;
    private final boolean nullType;
    private final List<FileField> children;
    private @Nullable ListMultimap<String, FileField> childrenByName;

    /**
     * @param spellings the names of all nodes, depth first, as the file spells them: Trino's schema has them in lower case
     * @param elements the same nodes in the footer, for the Null logical type, which Trino's schema leaves out
     */
    static FileField root(MessageType schema, List<String> spellings, List<SchemaElement> elements) {
        return new FileField(schema, spellings.listIterator(), elements, List.of(), 0, 0);
    }

    private FileField(
            org.apache.parquet.schema.Type type,
            ListIterator<String> spellings,
            List<SchemaElement> elements,
            List<String> path,
            int repetitionLevel,
            int definitionLevel) {
        this.type = type;
        this.ordinal = spellings.nextIndex();
        this.spelling = spellings.next();
        LogicalType logical = elements.get(ordinal).getLogicalType();
        this.nullType = type.isPrimitive() && logical != null && logical.isSetUNKNOWN();
        this.path = path;
        this.repetitionLevel = repetitionLevel;
        this.definitionLevel = definitionLevel;
        this.repeated = !path.isEmpty() && type.isRepetition(Repetition.REPEATED);
        ImmutableList.Builder<FileField> fields = ImmutableList.builder();
        if (!type.isPrimitive()) {
            for (org.apache.parquet.schema.Type child : type.asGroupType().getFields()) {
                fields.add(new FileField(
                        child,
                        spellings,
                        elements,
                        MoreLists.append(path, child.getName()),
                        repetitionLevel + (child.isRepetition(Repetition.REPEATED) ? 1 : 0),
                        definitionLevel + (child.isRepetition(Repetition.REQUIRED) ? 0 : 1)));
            }
        }
        this.children = fields.build();
    }

    /** One occurrence of a repeated field. */
    private FileField(FileField field) {
        this.type = field.type;
        this.ordinal = field.ordinal;
        this.spelling = field.spelling;
        this.path = field.path;
        this.repetitionLevel = field.repetitionLevel;
        this.definitionLevel = field.definitionLevel;
        this.repeated = false;
        this.nullType = field.nullType;
        this.children = field.children;
    }

    public String name() {
        return spelling;
    }

    public List<FileField> children() {
        return children;
    }

    /** The child of this name in any letter case. Of several, only the exact spelling will do. */
    public Optional<FileField> child(String name) {
        if (childrenByName == null) {
            childrenByName = Multimaps.index(children, child -> child.spelling.toLowerCase(ENGLISH));
        }
        List<FileField> matches = childrenByName.get(name.toLowerCase(ENGLISH));
        if (matches.size() > 1) {
            matches = matches.stream()
                    .filter(child -> child.spelling.equals(name))
                    .toList();
            checkArgument(matches.size() == 1, "several of its fields are named %s", name);
        }
        return matches.stream().findFirst();
    }

    public Optional<FileField> child(int id) {
        FileField match = null;
        for (FileField child : children) {
            if (child.type.getId() != null && child.type.getId().intValue() == id) {
                checkArgument(match == null, "several of its fields have the id %s", id);
                match = child;
            }
        }
        return Optional.ofNullable(match);
    }

    public boolean hasFieldIds() {
        return children.stream().anyMatch(child -> child.type.getId() != null || child.hasFieldIds());
    }

    public boolean isPrimitive() {
        return !repeated && type.isPrimitive();
    }

    /** Arrow gives a field that has only nulls the Null logical type, which stands for any. */
    public boolean isAlwaysNull() {
        return !repeated && nullType;
    }

    public boolean isStruct() {
        return !repeated && !type.isPrimitive() && !isAnnotatedList() && !isAnnotatedMap();
    }

    public PrimitiveType primitiveType() {
        return type.asPrimitiveType();
    }

    /** The element, if this is a list in any of the layouts that the format has known. */
    public Optional<FileField> element() {
        if (repeated) {
            return Optional.of(new FileField(this));
        }
        if (children.size() != 1 || !children.getFirst().repeated) {
            return Optional.empty();
        }
        FileField middle = children.getFirst();
        if (!isAnnotatedList()) {
            // A map without values is the list of its keys.
            return isAnnotatedMap() && middle.children.size() == 1
                    ? Optional.of(middle.children.getFirst())
                    : Optional.empty();
        }
        boolean twoLevels = middle.children.size() != 1
                || middle.children.getFirst().repeated
                || middle.spelling.equals("array")
                || middle.spelling.equals(spelling + "_tuple");
        return Optional.of(twoLevels ? new FileField(middle) : middle.children.getFirst());
    }

    /** The key and the value, if this is a map. Old writers annotate maps in several ways, so only the shape counts. */
    public Optional<List<FileField>> keyAndValue() {
        if (repeated || isAnnotatedList() || children.size() != 1 || !children.getFirst().repeated) {
            return Optional.empty();
        }
        return Optional.of(children.getFirst().children).filter(entry -> entry.size() == 2);
    }

    public ColumnDescriptor descriptor() {
        return descriptor(primitiveType());
    }

    private ColumnDescriptor descriptor(PrimitiveType primitive) {
        return new ColumnDescriptor(path.toArray(String[]::new), primitive, repetitionLevel, definitionLevel);
    }

    /** Reads this leaf's physical values as a Trino type. Only a decimal needs its annotation for that. */
    public Field asLeaf(Type trinoType) {
        PrimitiveType primitive = primitiveType();
        if (primitive.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
            primitive = new PrimitiveType(
                    primitive.getRepetition(),
                    PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY,
                    Int96.BYTES,
                    primitive.getName());
        } else if (!(trinoType instanceof DecimalType)) {
            primitive = new PrimitiveType(
                    primitive.getRepetition(),
                    primitive.getPrimitiveTypeName(),
                    primitive.getTypeLength(),
                    primitive.getName());
        }
        return new PrimitiveField(trinoType, isRequired(), descriptor(primitive), ordinal);
    }

    /** Reads this leaf as the Trino type that is closest to its physical type. */
    public Field asPlainLeaf() {
        return asLeaf(
                switch (primitiveType().getPrimitiveTypeName()) {
                    case BOOLEAN -> BooleanType.BOOLEAN;
                    case INT32, INT64 -> BIGINT;

                    case FLOAT -> RealType.REAL;
                    case DOUBLE -> DoubleType.DOUBLE;
                    case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> VarbinaryType.VARBINARY;
                });
    }

    /** Reads a row of just these children. */
    public Field asRow(List<Field> fields) {
        return asGroup(RowType.anonymous(fields.stream().map(Field::getType).toList()), fields);
    }

    public Field asArray(Field element) {
        Type array = new ArrayType(element.getType());
        // A repeated field on its own is a list that is never null, one level above its elements.
        return repeated
                ? new GroupField(array, repetitionLevel - 1, definitionLevel - 1, true, List.of(Optional.of(element)))
                : asGroup(array, List.of(element));
    }

    public Field asMap(MapType map, Field key, Field value) {
        return asGroup(map, List.of(key, value));
    }

    /** Reads one leaf: enough to learn how often this field occurs and where it is null. */
    public Field asOutline() {
        if (repeated) {
            return asArray(new FileField(this).asOutline());
        }
        if (type.isPrimitive()) {
            return asPlainLeaf();
        }
        checkArgument(!children.isEmpty(), "its group %s has no fields", spelling);
        FileField cheapest =
                children.stream().filter(FileField::isPrimitive).findFirst().orElse(children.getFirst());
        return asRow(List.of(cheapest.asOutline()));
    }

    private Field asGroup(Type trinoType, List<Field> fields) {
        return new GroupField(
                trinoType,
                repetitionLevel,
                definitionLevel,
                isRequired(),
                fields.stream().map(Optional::of).toList());
    }

    private boolean isRequired() {
        return !type.isRepetition(Repetition.OPTIONAL);
    }

    private boolean isAnnotatedList() {
        return type.getLogicalTypeAnnotation() instanceof ListLogicalTypeAnnotation;
    }

    private boolean isAnnotatedMap() {
        return type.getLogicalTypeAnnotation() instanceof MapLogicalTypeAnnotation;
    }

    /** The error for a field that cannot hold what the table expects of it. */
    public SchemaMismatchException mismatch(String expected) {
        String stored =
                type.isPrimitive() ? primitiveType().getPrimitiveTypeName().name() : "a group";
        return new SchemaMismatchException("%s is stored as %s%s%s, which cannot be read as %s"
                .formatted(
                        this,
                        repeated ? "repeated " : "",
                        stored,
                        type.getLogicalTypeAnnotation() == null ? "" : " " + type.getLogicalTypeAnnotation(),
                        expected));
    }

    @Override
    public String toString() {
        return String.join(".", path);
    }
}
