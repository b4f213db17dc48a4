package dev.sluice.producttests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.sluice.producttests.services.Programs;
import dev.sluice.server.ChildProcess;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Trino's Python client with SQLAlchemy and pandas. {@code data_frames.py} has the checks. */
@Tag("services")
@ExtendWith(Lake.Shared.class)
final class TestDataFrames {
    @Test
    @Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void tablesAreWrittenReflectedAndRead(Lake lake) throws IOException {
        Sql sql = new Sql(lake.server());
        String schema = lake.catalog(Lake.DISK).newSchema(sql);
        ChildProcess python = ChildProcess.startPiped(
                lake.directory().resolve("data-frames.log"),
                List.of(
                        Programs.installed("sqlalchemy/bin/python").toString(),
                        "-c",
                        Resources.toString(Resources.getResource(TestDataFrames.class, "data_frames.py"), UTF_8),
                        "trino://analyst@%s/%s"
                                .formatted(lake.server().uri().getAuthority(), schema.replace('.', '/'))));
        try {
            assertThat(python.output().readLine()).as(python::logTail).isEqualTo("done");
        } finally {
            python.kill();
        }
        assertThat(sql.column("SELECT name FROM %s.frame".formatted(schema))).containsExactlyInAnyOrder("it's", null);
    }
}
