package dev.sluice.plugin.procedure.vacuum;

import static dev.sluice.log.error.SluiceErrorCode.SLUICE_FILESYSTEM_ERROR;
import static dev.sluice.plugin.procedure.clone.Folders.vacuum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.log.storage.TableStorage;
import dev.sluice.plugin.testing.Lake;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Statements on stores whose clients behave as Trino's do. */
final class TestStorageClients {
    private static final CloudClients CLOUD = new CloudClients();
    private static final Lake LAKE = Lake.create(Map.of("delta.vacuum.min-retention", "0s"), _ -> CLOUD);

    /** One live file, and three that nothing needs. */
    private static void createWithOrphans(String table, String location) throws IOException {
        LAKE.run("CREATE TABLE %s WITH (location = '%s') AS SELECT 1 x".formatted(table, location));
        for (String name : List.of("a", "held", "z")) {
            CLOUD.put(location + "/" + name);
        }
    }

    @Test
    void aFileThatGcsKeepsIsNotCountedAsDeleted() throws IOException {
        createWithOrphans("gcs", "gs://bucket/gcs");
        CLOUD.refuseToDelete("gs://bucket/gcs/held", Integer.MAX_VALUE);
        LAKE.assertFails(
                "CALL system.vacuum('s', 'gcs', '0s')",
                SLUICE_FILESYSTEM_ERROR,
                "Cannot delete 1 of the files",
                "after deleting 2",
                "gs://bucket/gcs/held");
        assertThat(CLOUD.names("gs://bucket/gcs")).contains("held").doesNotContain("a", "z");

        CLOUD.refuseToDelete("gs://bucket/gcs/held", 1);
        assertThat(vacuum(LAKE, "gcs")).isEqualTo(1);
        assertThat(CLOUD.names("gs://bucket/gcs")).doesNotContain("held");
    }

    @Test
    void aFolderInWhichGcsKeepsAFileIsNotDeleted() throws IOException {
        TableStorage storage = new TableStorage(CLOUD, Location.of("gs://bucket/dropped"), Optional.empty());
        CLOUD.put("gs://bucket/dropped/a");
        CLOUD.put("gs://bucket/dropped/held");
        CLOUD.refuseToDelete("gs://bucket/dropped/held", Integer.MAX_VALUE);
        assertThatThrownBy(() -> storage.fileSystem().deleteDirectory(storage.root()))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("gs://bucket/dropped/held");
        assertThat(CLOUD.names("gs://bucket/dropped")).containsExactly("held");
    }

    @Test
    void aFileThatS3KeepsDoesNotHoldUpClones() throws IOException {
        createWithOrphans("aws", "s3://bucket/aws");
        LAKE.run("INSERT INTO aws VALUES 2");
        CLOUD.refuseToDelete("s3://bucket/aws/held", Integer.MAX_VALUE);
        LAKE.assertFails("CALL system.vacuum('s', 'aws', '0s')", SLUICE_FILESYSTEM_ERROR, "aws/held", "AccessDenied");
        assertThat(CLOUD.names("s3://bucket/aws")).noneMatch(name -> name.contains("running-"));
        LAKE.run("CALL system.restore('s', 'aws', 0)");
        LAKE.assertRows("TABLE aws", "VALUES 1");
    }

    @Test
    void aDeleteWithoutAnAnswerStillHoldsThemUp() throws IOException {
        createWithOrphans("silent", "s3://bucket/silent");
        CLOUD.failOnce("deleteFiles s3://bucket/silent/.*", new IllegalStateException("timed out"));
        LAKE.assertFails("CALL system.vacuum('s', 'silent', '0s')", SLUICE_FILESYSTEM_ERROR, "timed out");
        assertThat(CLOUD.names("s3://bucket/silent")).anyMatch(name -> name.contains("running-"));
    }

    @Test
    void tablesWorkInADirectoryBucket() throws IOException {
        for (String bucket : List.of("fast--use1-az4--x-s3", "point--use1-az4--xa-s3")) {
            createWithOrphans("express", "s3://%s/express".formatted(bucket));
            LAKE.run("INSERT INTO express VALUES 2");
            LAKE.run("DELETE FROM express WHERE x = 1");
            LAKE.assertRows("SELECT * FROM express FOR VERSION AS OF 1", "VALUES 1, 2");
            assertThat(vacuum(LAKE, "express")).isEqualTo(4);
            LAKE.assertRows("TABLE express", "VALUES 2");
            LAKE.run("DROP TABLE express");
        }
    }

    @Test
    void theMarkersOfFoldersOnAzureAreNoFiles() throws IOException {
        String location = "abfs://lake@account.dfs.core.windows.net/marked";
        createWithOrphans("marked", location);
        CLOUD.mark(location + "/");
        CLOUD.mark(location + "/folder/");
        assertThat(vacuum(LAKE, "marked")).isEqualTo(3);
        LAKE.assertRows("TABLE marked", "VALUES 1");
    }

    @Test
    void anUncheckedFailureOfAClientIsAFailureOfTheStore() throws IOException {
        createWithOrphans("flaky", "gs://bucket/flaky");
        for (String request : List.of(
                "listFilesStartingFrom gs://bucket/flaky",
                "listFiles gs://bucket/flaky/_delta_log/_sluice/clones",
                "newOutputFile gs://bucket/flaky/_delta_log/_sluice/vacuum/running.*")) {
            CLOUD.failOnce(request, new IllegalStateException("503 from the service"));
            LAKE.assertFails(
                    "CALL system.vacuum('s', 'flaky', '0s')",
                    SLUICE_FILESYSTEM_ERROR,
                    "gs://bucket/flaky",
                    "503 from the service");
        }
        assertThat(vacuum(LAKE, "flaky")).isEqualTo(3);
    }
}
