package dev.sluice.plugin.procedure.load;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_UNSUPPORTED_FEATURE;
import static dev.sluice.plugin.testing.PlainFiles.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.PlainFiles;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;

final class TestUnreadableCodec {
    private static final Lake LAKE = Lake.create();

    @Test
    void neitherAdoptsNorLoadsLzo() throws IOException {
        Path folder = LAKE.root().resolve("lzo");
        PlainFiles.write(folder.resolve("a.parquet"), "optional int32 id;", row(1));
        PlainFiles.editFooter(
                PlainFiles.write(folder.resolve("b.parquet"), "optional int32 id;", row(2)),
                footer -> footer.getRow_groups()
                        .getFirst()
                        .getColumns()
                        .getFirst()
                        .getMeta_data()
                        .setCodec(CompressionCodec.LZO));
        String reason = "b.parquet is compressed with LZO";
        LAKE.assertFails(
                "CALL system.convert_to_delta('s', 'adopted', 'file://%s')".formatted(folder),
                SLUICE_UNSUPPORTED_FEATURE,
                reason);
        assertThat(folder.resolve("_delta_log")).doesNotExist();

        LAKE.run("CREATE TABLE loaded (id integer)");
        LAKE.assertFails(
                "ALTER TABLE loaded EXECUTE copy_into(location => 'file://%s')".formatted(folder),
                SLUICE_UNSUPPORTED_FEATURE,
                reason);
        LAKE.assertEmpty("TABLE loaded");
    }
}
