package dev.sluice.datafile.variant;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.sluice.log.schema.VariantCasts;
import io.airlift.slice.Slice;
import io.trino.spi.type.SqlTime;
import io.trino.spi.variant.Header.BasicType;
import io.trino.spi.variant.Variant;
import jakarta.annotation.Nullable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** A variant in the form of Trino's json type, which compares as text: no spaces, and members sorted by name. */
public final class VariantJson {
    private static final JsonFactory JSON = new JsonFactory();
    private static final DateTimeFormatter MICROS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", ENGLISH).withZone(ZoneOffset.UTC);
    private static final DateTimeFormatter NANOS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSSSSS", ENGLISH)
            .withZone(ZoneOffset.UTC);

    private VariantJson() {}

    public static Slice toJson(Variant variant) {
        // Through bytes, as json_parse does: Jackson escapes emoji there, and not when it writes characters.
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            write(variant, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return wrappedBuffer(text.toByteArray());
    }

    /** What {@code json_extract_scalar} makes of {@link #toJson}: null for an object, an array or a null. */
    public static @Nullable Slice toScalarText(Variant variant) {
        if (variant.basicType() == BasicType.SHORT_STRING) {
            return stringText(variant);
        }
        return switch (variant.primitiveType()) {
            case null -> null;
            case NULL -> null;
            case STRING -> stringText(variant);
            case INT8 -> utf8Slice(Byte.toString(variant.getByte()));
            case INT16 -> utf8Slice(Short.toString(variant.getShort()));
            case INT32 -> utf8Slice(Integer.toString(variant.getInt()));
            case INT64 -> utf8Slice(Long.toString(variant.getLong()));
            case DECIMAL4, DECIMAL8, DECIMAL16 -> utf8Slice(variant.getDecimal().toString());
            default -> {
                // None of the other types has a character that JSON escapes.
                Slice json = toJson(variant);
                yield json.getByte(0) == '"' ? json.slice(1, json.length() - 2) : json;
            }
        };
    }

    private static Slice stringText(Variant string) {
        Slice bytes = string.getString();
        return VariantCasts.isUtf8(bytes) ? bytes : utf8Slice(bytes.toStringUtf8());
    }

    private static void write(Variant variant, JsonGenerator json) throws IOException {
        switch (variant.basicType()) {
            case PRIMITIVE -> writePrimitive(variant, json);
            case SHORT_STRING -> json.writeString(variant.getStringUtf8());
            case ARRAY -> {
                json.writeStartArray();
                for (Variant element : variant.arrayElements().toList()) {
                    write(element, json);
                }
                json.writeEndArray();
            }
            case OBJECT -> {
                Map<String, Variant> members = new TreeMap<>();
                variant.objectFields()
                        .forEach(field -> members.put(
                                variant.metadata().get(field.fieldId()).toStringUtf8(), field.value()));
                json.writeStartObject();
                for (Map.Entry<String, Variant> member : members.entrySet()) {
                    json.writeFieldName(member.getKey());
                    write(member.getValue(), json);
                }
                json.writeEndObject();
            }
        }
    }

    /** What JSON has no type for is written as Trino's own cast from variant writes it. */
    private static void writePrimitive(Variant variant, JsonGenerator json) throws IOException {
        switch (variant.primitiveType()) {
            case NULL -> json.writeNull();
            case BOOLEAN_TRUE, BOOLEAN_FALSE -> json.writeBoolean(variant.getBoolean());
            case INT8 -> json.writeNumber(variant.getByte());
            case INT16 -> json.writeNumber(variant.getShort());
            case INT32 -> json.writeNumber(variant.getInt());
            case INT64 -> json.writeNumber(variant.getLong());
            case FLOAT -> writeFloatingPoint(variant.getFloat(), Float.toString(variant.getFloat()), json);
            case DOUBLE -> writeFloatingPoint(variant.getDouble(), Double.toString(variant.getDouble()), json);
            case DECIMAL4, DECIMAL8, DECIMAL16 -> json.writeNumber(variant.getDecimal());
            case STRING -> json.writeString(variant.getStringUtf8());
            case BINARY -> json.writeBinary(variant.getBinary().getBytes());
            case UUID -> json.writeString(variant.getUuid().toString());
            case DATE -> json.writeString(variant.getLocalDate().toString());
            case TIME_NTZ_MICROS ->
                json.writeString(SqlTime.newInstance(6, variant.getTimeMicros() * PICOSECONDS_PER_MICROSECOND)
                        .toString());
            case TIMESTAMP_UTC_MICROS -> json.writeString(MICROS.format(variant.getInstant()) + " UTC");
            case TIMESTAMP_UTC_NANOS -> json.writeString(NANOS.format(variant.getInstant()) + " UTC");
            case TIMESTAMP_NTZ_MICROS -> json.writeString(MICROS.format(variant.getLocalDateTime()));
            case TIMESTAMP_NTZ_NANOS -> json.writeString(NANOS.format(variant.getLocalDateTime()));
        }
    }

    /** json_parse prints fractions as decimals, whose exponent is spelled differently. They have no NaN and no -0.0. */
    private static void writeFloatingPoint(double value, String digits, JsonGenerator json) throws IOException {
        if (Double.isFinite(value) && value != 0) {
            json.writeNumber(new BigDecimal(digits));
        } else {
            json.writeNumber(value);
        }
    }
}
