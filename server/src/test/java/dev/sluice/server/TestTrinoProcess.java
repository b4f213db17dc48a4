package dev.sluice.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
final class TestTrinoProcess {
    @TempDir
    Path directory;

    @Test
    void runsQueriesOnAWorkerThatRestarts() throws SQLException {
        try (TrinoProcess coordinator = node("the coordinator")
                        .config("node-scheduler.include-coordinator", "false")
                        .launch();
                TrinoProcess worker = node("the worker").workerOf(coordinator).start()) {
            assertThat(value(coordinator, "SELECT version()")).isEqualTo("483");
            assertThat(value(coordinator, "SELECT count(*) FROM tpch.tiny.orders"))
                    .isEqualTo("15000");
            assertThat(value(coordinator, "SELECT count(*) FROM tpcds.sf1.store"))
                    .isEqualTo("12");

            worker.stop();
            assertThat(worker.isAlive()).isFalse();
            worker.restart();
            assertThat(value(coordinator, "SELECT count(*) FROM tpch.tiny.nation"))
                    .isEqualTo("25");
        }
    }

    @Test
    void showsTheLogOfAFailedStart() {
        // The options for short-lived JVMs tell them to ignore what they do not know.
        assertThatThrownBy(() -> node("broken")
                        .fullSpeed()
                        .jvmOption("-XX:+NoSuchOption")
                        .start())
                .hasMessageContaining("Trino exited with status 1")
                .hasMessageContaining("Unrecognized VM option 'NoSuchOption'");
    }

    private TrinoProcess.Builder node(String name) {
        return TrinoProcess.builder(directory.resolve(name))
                .catalog("tpch", Map.of("connector.name", "tpch"))
                .catalog("tpcds", Map.of("connector.name", "tpcds"));
    }

    private static String value(TrinoProcess server, String sql) throws SQLException {
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            assertThat(rows.next()).isTrue();
            return rows.getString(1);
        }
    }
}
