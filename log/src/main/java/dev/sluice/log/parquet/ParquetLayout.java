package dev.sluice.log.parquet;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.parquet.ParquetSchemas.FileSchema;
import dev.sluice.log.parquet.encode.EncodingSettings;
import dev.sluice.log.parquet.encode.Field;
import dev.sluice.log.parquet.encode.RowGroupEncoder;
import io.trino.parquet.ParquetMetadataConverter;
import io.trino.parquet.writer.ParquetTypeConverter;
import io.trino.parquet.writer.ParquetWriter;
import io.trino.parquet.writer.ParquetWriterOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** How rows are encoded in Parquet files, and how their footers describe them. */
public final class ParquetLayout {
    /**
     * Spark takes dates before 1582 and timestamps before 1900 as proleptic Gregorian, which ours are, only if this key
     * names a release from 3.1 on. Without it, Spark fails on them or shifts them, as its settings say.
     */
    private static final String SPARK_VERSION_KEY = "org.apache.spark.version";

    private static final String PROLEPTIC_SPARK_VERSION = "3.1.0";

    /** The objects that describe a leaf, and its share of the groups above it. */
    private static final long DESCRIPTION_BYTES_PER_LEAF = 1 << 10;

    private final MessageType schema;
    private final List<Field> columns;
    private final List<SchemaElement> footerSchema;
    private final EncodingSettings settings;
    private final String createdBy;
    private final int leaves;

    public ParquetLayout(
            FileSchema schema,
            ParquetWriterOptions options,
            Set<String> bloomFilterColumns,
            CompressionCodec codec,
            String trinoVersion) {
        Set<List<String>> bloomFiltered = schema.primitiveTypes().entrySet().stream()
                .filter(leaf -> bloomFilterColumns.contains(String.join(".", leaf.getKey()))
                        && ParquetWriter.SUPPORTED_BLOOM_FILTER_TYPES.contains(leaf.getValue()))
                .map(Map.Entry::getKey)
                .collect(toImmutableSet());
        ImmutableList.Builder<SchemaElement> elements = ImmutableList.builder();
        describe(schema.message(), elements);
        this.schema = schema.message();
        this.columns = Field.columns(schema.message());
        this.footerSchema = elements.build();
        this.settings = new EncodingSettings(options, codec, bloomFiltered);
        // Readers choose their workarounds by this, and those for Trino's files suit ours.
        this.createdBy = "parquet-mr-trino version %s (build n/a)".formatted(trinoVersion);
        this.leaves = schema.primitiveTypes().size();
    }

    @SuppressWarnings("deprecation") // Older readers know only the converted type.
    private static void describe(Type type, ImmutableList.Builder<SchemaElement> elements) {
        SchemaElement element = new SchemaElement(type.getName());
        elements.add(element);
        if (!(type instanceof MessageType)) {
            element.setRepetition_type(
                    FieldRepetitionType.valueOf(type.getRepetition().name()));
        }
        Optional.ofNullable(type.getId()).ifPresent(id -> element.setField_id(id.intValue()));
        LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
        if (annotation != null) {
            element.setLogicalType(ParquetMetadataConverter.convertToLogicalType(annotation));
            Optional.ofNullable(type.getOriginalType())
                    .ifPresent(older -> element.setConverted_type(ConvertedType.valueOf(older.name())));
        }
        if (annotation instanceof DecimalLogicalTypeAnnotation decimal) {
            element.setPrecision(decimal.getPrecision()).setScale(decimal.getScale());
        }
        if (type instanceof PrimitiveType primitive) {
            element.setType(ParquetTypeConverter.getType(primitive.getPrimitiveTypeName()));
            if (primitive.getTypeLength() > 0) {
                element.setType_length(primitive.getTypeLength());
            }
        } else {
            element.setNum_children(type.asGroupType().getFieldCount());
            type.asGroupType().getFields().forEach(field -> describe(field, elements));
        }
    }

    public MessageType schema() {
        return schema;
    }

    public long retainedBytes() {
        return leaves * DESCRIPTION_BYTES_PER_LEAF;
    }

    public ParquetWriterOptions options() {
        return settings.options();
    }

    /** The memory that a row group takes from its first row on. */
    public long encoderBytes() {
        return leaves * RowGroupEncoder.BYTES_PER_LEAF;
    }

    RowGroupEncoder newEncoder() {
        return new RowGroupEncoder(columns, settings);
    }

    FileMetaData footer(List<RowGroup> rowGroups) {
        return new FileMetaData(
                        1,
                        footerSchema,
                        rowGroups.stream().mapToLong(RowGroup::getNum_rows).sum(),
                        rowGroups)
                .setCreated_by(createdBy)
                .setKey_value_metadata(List.of(new KeyValue(SPARK_VERSION_KEY).setValue(PROLEPTIC_SPARK_VERSION)));
    }
}
