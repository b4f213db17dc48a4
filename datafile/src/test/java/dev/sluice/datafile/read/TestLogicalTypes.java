package dev.sluice.datafile.read;

import static dev.sluice.datafile.read.ParquetFile.editFooter;
import static dev.sluice.datafile.read.ParquetFile.list;
import static dev.sluice.datafile.read.ParquetFile.of;
import static dev.sluice.datafile.read.ParquetFile.one;
import static dev.sluice.datafile.read.ParquetFile.write;
import static dev.sluice.datafile.read.Scan.array;
import static dev.sluice.datafile.read.Scan.column;
import static dev.sluice.datafile.read.Scan.field;
import static dev.sluice.datafile.read.Scan.struct;
import static dev.sluice.log.schema.DeltaPrimitive.LONG;
import static dev.sluice.log.schema.DeltaPrimitive.STRING;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.log.error.SluiceErrorCode;
import dev.sluice.log.schema.ColumnRef;
import dev.sluice.log.schema.DeltaMap;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaType;
import io.trino.spi.predicate.Domain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.parquet.format.AesGcmV1;
import org.apache.parquet.format.BsonType;
import org.apache.parquet.format.EncryptionAlgorithm;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestLogicalTypes {
    @TempDir
    Path directory;

    @Test
    void theNullTypeIsNullOfAnyType() throws IOException {
        Path file = write(directory, """
                optional int32 x;
                optional group s { optional int32 x; }
                optional group a (LIST) { repeated group list { optional int32 x; } }
                optional group m (MAP) { repeated group key_value { required int64 key; optional int32 x; } }""", of(null, one(null), list(null, null), one(one(of(1L, null)))), of());
        annotate(file, LogicalType.UNKNOWN(new NullType()));
        for (DeltaType type : List.of(
                STRING, DeltaPrimitive.TIMESTAMP, DeltaPrimitive.VARIANT, array(LONG), struct(field("y", LONG)))) {
            ColumnRef x = column("x", type);
            Scan scan = new Scan(
                    file,
                    x,
                    column("s", struct(field("x", type))),
                    column("a", array(type)),
                    column("m", new DeltaMap(LONG, type, true)));
            assertThat(scan.where(x, Domain.onlyNull(scan.type(0))).rows())
                    .containsExactly("null | [null] | [null, null] | {1=null}", "null | null | null | null");
            assertThat(new Scan(file, x).where(x, Domain.notNull(scan.type(0))).rows())
                    .isEmpty();
        }
    }

    @Test
    void aMapWithoutValuesIsTheListOfItsKeys() {
        Path file = write(
                directory,
                "optional group x (MAP) { repeated group key_value { required int64 key; } }",
                one(list(1L, 2L)),
                one(list()),
                of());
        assertThat(new Scan(file, column("x", array(LONG))).rows()).containsExactly("[1, 2]", "[]", "null");
    }

    @Test
    void anEncryptedFileIsNotCalledCorrupt() throws IOException {
        Path columns = write(directory, "optional int64 x;", one(1L));
        editFooter(columns, footer -> footer.setEncryption_algorithm(EncryptionAlgorithm.AES_GCM_V1(new AesGcmV1())));
        Path whole = write(directory, "optional int64 x;", one(1L));
        Files.writeString(whole, Files.readString(whole, ISO_8859_1).replace("PAR1", "PARE"), ISO_8859_1);
        for (Path file : List.of(columns, whole)) {
            new Scan(file, column("x", LONG)).assertFails(SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE, "encryption");
        }
    }

    @Test
    void anUnknownTypeReadsAsItsPhysicalTypeWithoutItsBounds() throws IOException {
        Path file = write(directory, "optional int64 x; optional group s { optional int64 x; }", of(7L, one(8L)));
        annotate(file, LogicalType.BSON(new BsonType()));
        editFooter(
                file,
                footer -> footer.getRow_groups()
                        .getFirst()
                        .getColumns()
                        .getFirst()
                        .getMeta_data()
                        .getStatistics()
                        .setMin_value(new byte[Long.BYTES])
                        .setMax_value(new byte[Long.BYTES]));
        // The union's member 13 becomes 9, which no version of the format defines.
        String bytes = Files.readString(file, ISO_8859_1);
        Files.writeString(file, bytes.replace(latin(0xDC, 0, 0), latin(0x9C, 0, 0)), ISO_8859_1);
        ColumnRef x = column("x", LONG);
        assertThat(new Scan(file, x, column("s", struct(field("x", LONG))))
                        .where(x, Domain.singleValue(BIGINT, 7L))
                        .rows())
                .containsExactly("7 | [8]");
    }

    private static String latin(int... bytes) {
        return new String(bytes, 0, bytes.length);
    }

    private static void annotate(Path file, LogicalType type) throws IOException {
        editFooter(
                file,
                footer -> footer.getSchema().stream()
                        .filter(element -> element.getName().equals("x"))
                        .forEach(element -> element.setLogicalType(type)));
    }
}
