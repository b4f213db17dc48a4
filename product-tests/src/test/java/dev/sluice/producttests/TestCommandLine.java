package dev.sluice.producttests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.producttests.Installation.Outcome;
import dev.sluice.server.BuildOutput;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What an operator runs through Trino's CLI. */
@ExtendWith(Installation.Shared.class)
final class TestCommandLine {
    private static final Pattern CRON_LINE = Pattern.compile("(?m)^(?:[\\d*]+ ){5}\\S*/(trino .*)$");
    private static final List<String> TABLES = List.of("customers", "orders", "returns");

    @Test
    void theTourRunsOutsideTheCheckout(Installation installation) throws IOException, InterruptedException {
        assertThat(installation.directory().startsWith(BuildOutput.projectRoot()))
                .isFalse();
        Files.copy(
                BuildOutput.projectRoot().resolve("etc/tour.sql"),
                installation.directory().resolve("tour.sql"));

        Outcome tour = installation.shell("trino --server %s --catalog lake --schema demo --file tour.sql"
                .formatted(installation.coordinator().uri()));

        assertThat(tour.status()).as(tour.errors()).isZero();
        assertThat(tour.output())
                .contains(
                        "\"sandbox at version 0\",\"1500000\"",
                        "\"sandbox now\",\"133623\"",
                        "\"restored\",\"1500000\"",
                        "\"maintained\",\"80\"",
                        "RESTORE",
                        "\"incremental\"",
                        "rolled up from materialized view demo.sandbox_days");
    }

    @Test
    void theManualsCronLineReportsABrokenTableAndMaintainsTheOthers(Installation installation)
            throws IOException, InterruptedException {
        Matcher line =
                CRON_LINE.matcher(Files.readString(BuildOutput.projectRoot().resolve("docs/maintenance.md")));
        assertThat(line.find()).isTrue();
        String command = line.group(1)
                .replaceFirst(
                        "--server \\S+",
                        "--server " + installation.coordinator().uri());
        assertThat(command).contains("--server " + installation.coordinator().uri());
        Sql sql = new Sql(installation.coordinator());
        sql.update("CREATE SCHEMA lake.sales");
        TABLES.forEach(table -> sql.update("CREATE TABLE lake.sales.%s AS SELECT 1 AS id".formatted(table)));
        TABLES.forEach(table -> sql.update("INSERT INTO lake.sales.%s VALUES 2".formatted(table)));

        Outcome healthy = installation.shell(command);
        assertThat(healthy.status()).as(healthy.errors()).isZero();
        TABLES.forEach(table -> assertFilesAndSum(sql, table, 1, 3));

        TABLES.forEach(table -> sql.update("INSERT INTO lake.sales.%s VALUES 3".formatted(table)));
        String location =
                (String) sql.value("SELECT value FROM lake.sales.\"orders$properties\" WHERE key = 'location'");
        long next = (long) sql.value("SELECT max(version) + 1 FROM lake.sales.\"orders$history\"");
        Path truncated = Path.of(URI.create(location)).resolve("_delta_log/%020d.json".formatted(next));
        Files.writeString(truncated, "{\"add\":");

        Outcome broken = installation.shell(command);
        assertThat(broken.status()).as(broken.errors()).isOne();
        assertThat(broken.errors())
                .contains(
                        "1 of 3 tables", "sales.orders", truncated.getFileName().toString())
                .doesNotContain("customers", "returns");
        assertFilesAndSum(sql, "customers", 1, 6);
        assertFilesAndSum(sql, "returns", 1, 6);

        Files.delete(truncated);
        assertFilesAndSum(sql, "orders", 2, 6);
        Outcome mended = installation.shell(command);
        assertThat(mended.status()).as(mended.errors()).isZero();
        assertFilesAndSum(sql, "orders", 1, 6);
    }

    private static void assertFilesAndSum(Sql sql, String table, long files, long sum) {
        assertThat(sql.rows("SELECT count(DISTINCT \"$path\"), sum(id) FROM lake.sales." + table))
                .as(table)
                .containsExactly(List.of(files, sum));
    }
}
