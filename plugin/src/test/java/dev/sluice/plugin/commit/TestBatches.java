package dev.sluice.plugin.commit;

import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.plugin.testing.Lake;
import dev.sluice.plugin.testing.Log;
import java.util.List;
import org.junit.jupiter.api.Test;

final class TestBatches {
    private static final Lake LAKE = Lake.create();

    private static Lake batch(Lake lake, String application, long version) {
        return lake.with("txn_app_id", application).with("txn_version", Long.toString(version));
    }

    private static Log create(String table) {
        LAKE.run("CREATE TABLE %s (id integer)".formatted(table));
        return new Log(LAKE.folder(table));
    }

    @Test
    void aBatchSentAgainIsSkipped() {
        Log log = create("again");
        batch(LAKE, "loader", 7).run("INSERT INTO again VALUES 1");
        batch(LAKE, "loader", 7).run("INSERT INTO again VALUES 2");
        batch(LAKE, "loader", 6).run("INSERT INTO again VALUES 3");
        assertThat(log.commit(2)).doesNotExist();
        assertThat(Logs.dataFiles(log)).isEqualTo(1);
        assertThat(log.action(1, "txn").path("version").asLong()).isEqualTo(7);
        assertThat(log.actions(1, "add")).hasSize(1);

        batch(LAKE, "a \"b\"", 7).run("INSERT INTO again VALUES 4");
        batch(LAKE, "loader", 8).run("INSERT INTO again SELECT 5 WHERE false");
        batch(LAKE, "loader", 8).run("INSERT INTO again VALUES 6");
        LAKE.assertRows("TABLE again", "VALUES 1, 4");
        LAKE.assertRows(
                "SELECT app_id, version, last_updated > now() - INTERVAL '1' HOUR FROM \"again$txns\"",
                "VALUES ('loader', BIGINT '8', true), ('a \"b\"', 7, true)");
    }

    @Test
    void theLatestRecordCountsAndNotTheLargest() {
        Log log = create("rewound");
        batch(LAKE, "loader", 7).run("INSERT INTO rewound VALUES 1");
        log.writeCommit(2, "{\"txn\":{\"appId\":\"loader\",\"version\":3}}");
        LAKE.assertRows("SELECT version, last_updated FROM \"rewound$txns\"", "VALUES (BIGINT '3', NULL)");
        batch(LAKE, "loader", 4).run("INSERT INTO rewound VALUES 2");
        LAKE.assertRows("TABLE rewound", "VALUES 1, 2");
    }

    @Test
    void bothPropertiesAreNeededAndOtherStatementsIgnoreThem() {
        batch(LAKE, "loader", 1).run("CREATE TABLE halves AS SELECT 1 id");
        LAKE.assertEmpty("TABLE \"halves$txns\"");
        LAKE.with("txn_app_id", "loader")
                .assertFails("INSERT INTO halves VALUES 2", INVALID_SESSION_PROPERTY, "txn_version is not set");
        LAKE.with("txn_version", "1")
                .assertFails("INSERT INTO halves VALUES 2", INVALID_SESSION_PROPERTY, "txn_app_id is not set");
        assertThat(Logs.dataFiles(new Log(LAKE.folder("halves")))).isEqualTo(1);
    }

    @Test
    void commentsAndActionsAreShown() {
        create("noted");
        LAKE.with("commit_comment", "a \"late\"\nload").run("INSERT INTO noted VALUES 1");
        assertThat(LAKE.value("SELECT user_metadata FROM \"noted$history\" WHERE version = 1"))
                .isEqualTo("a \"late\"\nload");
        LAKE.assertRows(
                "SELECT version, json_extract_scalar(transaction, '$[0].commitInfo.operation'), json_array_length(transaction) FROM \"noted$transactions\"",
                "VALUES (BIGINT '0', 'CREATE TABLE', BIGINT '3'), (1, 'WRITE', 2)");
    }

    @Test
    void changesOfRowsAreBatchesToo() {
        LAKE.run("CREATE TABLE changed WITH (deletion_vectors_enabled = true) AS SELECT * FROM (VALUES 1, 20) t(id)");
        batch(LAKE, "loader", 1).run("UPDATE changed SET id = id + 1 WHERE id < 10");
        List<String> files = Logs.names(LAKE.folder("changed"));
        batch(LAKE, "loader", 1).run("UPDATE changed SET id = id + 1 WHERE id < 10");
        batch(LAKE, "loader", 1).run("DELETE FROM changed");
        assertThat(Logs.names(LAKE.folder("changed"))).isEqualTo(files);
        batch(LAKE, "loader", 2).run("DELETE FROM changed WHERE id = 99");
        batch(LAKE, "loader", 3)
                .run("MERGE INTO changed t USING (VALUES 99) s(id) ON t.id = s.id WHEN MATCHED THEN DELETE");
        LAKE.assertRows("TABLE changed", "VALUES 2, 20");
        LAKE.assertRows("SELECT max(version) FROM \"changed$history\"", "VALUES BIGINT '3'");
        LAKE.assertRows("SELECT version FROM \"changed$txns\"", "VALUES BIGINT '3'");
    }
}
