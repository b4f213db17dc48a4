package dev.sluice.plugin.security;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_MISSING_FILE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import dev.sluice.plugin.procedure.clone.Folders;
import dev.sluice.plugin.testing.Lake;
import org.junit.jupiter.api.Test;

final class TestPartitionValuesInErrors {
    @Test
    void readingAVacuumedVersionShowsNoPartitionValue() {
        Lake lake = Lake.create();
        lake.run(
                "CREATE TABLE patients WITH (partitioned_by = ARRAY['ward', 'disease']) AS SELECT 'Bob' name, 'east wing' ward, 'gout' disease");
        lake.run("TRUNCATE TABLE patients");
        assertThat(Folders.vacuum(lake, "patients")).isEqualTo(1);

        String query = "SELECT name FROM patients FOR VERSION AS OF 0";
        lake.assertFails(query, SLUICE_MISSING_FILE, "s.patients", "/ward=.../disease=.../part-");
        assertThat(Throwables.getStackTraceAsString(catchThrowable(() -> lake.run(query))))
                .doesNotContain("gout", "=east");
    }
}
