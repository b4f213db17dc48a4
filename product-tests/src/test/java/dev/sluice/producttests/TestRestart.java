package dev.sluice.producttests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Lake.Shared.class)
final class TestRestart {
    @Test
    void committedDataSurvivesACrash(Lake lake) {
        Sql sql = new Sql(lake.server());
        List<String> tables = List.of(sql.newSchema(Lake.DISK) + ".t", sql.newSchema(Lake.S3) + ".t");
        for (String table : tables) {
            sql.update(
                    "CREATE TABLE " + table
                            + " WITH (partitioned_by = ARRAY['regionkey']) AS SELECT * FROM tpch.tiny.nation WHERE nationkey < 10");
            sql.update("INSERT INTO " + table + " SELECT * FROM tpch.tiny.nation WHERE nationkey BETWEEN 10 AND 19");
        }

        lake.server().kill();
        lake.server().restart();

        for (String table : tables) {
            sql.assertSameRows("TABLE " + table, "SELECT * FROM tpch.tiny.nation WHERE nationkey < 20");
            sql.update("INSERT INTO " + table + " SELECT * FROM tpch.tiny.nation WHERE nationkey >= 20");
            sql.assertSameRows("TABLE " + table, "TABLE tpch.tiny.nation");
            assertThat(sql.value("SELECT count_if(random() >= 0) FROM " + table + " FOR VERSION AS OF 0"))
                    .isEqualTo(10L);
        }
    }
}
