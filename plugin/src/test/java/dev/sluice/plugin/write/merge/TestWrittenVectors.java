package dev.sluice.plugin.write.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

final class TestWrittenVectors {
    @Test
    void vectorsGrowByUnionUntilTheFileIsOnlyRemoved() {
        Target t = Target.ofThreeFiles(true);
        t.change("DELETE FROM t WHERE id = 1");
        JsonNode first = t.last("add").getFirst().get("deletionVector");
        t.change("DELETE FROM t WHERE id = 2");
        JsonNode second = t.last("add").getFirst().get("deletionVector");
        assertThat(t.last("remove").getFirst().get("deletionVector")).isEqualTo(first);
        assertThat(second.get("cardinality").asLong()).isEqualTo(2);

        assertThat(t.change("DELETE FROM t WHERE id / 10 = 0")).isEqualTo(8);
        assertThat(t.last("add")).isEmpty();
        assertThat(t.last("remove").getFirst().get("deletionVector")).isEqualTo(second);
        assertThat(t.lake().reopen(Map.of()).count("SELECT count_if(random() >= 0) FROM t"))
                .isEqualTo(20);
    }

    @Test
    void aFileKeepsItsTagsAndBoundsAndGetsATrueCount() {
        Target t = Target.ofThreeFiles(true);
        String bounds = "\"minValues\":{\"id\":0,\"d\":0.12345678901234567890123},\"maxValues\":{\"id\":9}";
        t.log()
                .edit(
                        1,
                        "add",
                        add -> add.put("stats", "{\"tightBounds\":true, " + bounds + "}")
                                .putObject("tags")
                                .put("owner", "x"));
        t.log().edit(2, "add", add -> add.remove("stats"));
        t.lake().reopen(Map.of()).run("DELETE FROM t WHERE id IN (0, 10)");
        assertThat(t.last("add").stream()
                        .map(add -> add.get("stats").asText()
                                + add.at("/tags/owner").asText()))
                .containsExactlyInAnyOrder(
                        "{\"numRecords\":10," + bounds + ",\"tightBounds\":false}x",
                        "{\"numRecords\":10,\"tightBounds\":false}");
        t.lake().reopen(Map.of()).assertRows("SELECT count(*), min(id) FROM t", "VALUES (BIGINT '28', BIGINT '1')");
    }

    @Test
    void aRewriteAppliesTheVectorOnceNewOnesAreForbidden() {
        Target t = Target.ofThreeFiles(true);
        t.change("DELETE FROM t WHERE id = 1");
        t.configure(Map.of("delta.enableDeletionVectors", "false"));
        t.change("DELETE FROM t WHERE id = 2");
        assertThat(t.last("remove")).singleElement().matches(remove -> remove.has("deletionVector"));
        assertThat(t.last("add")).singleElement().matches(add -> !add.has("deletionVector"));
        t.lake().assertRows("SELECT id FROM t WHERE id < 4", "VALUES BIGINT '0', 3");
    }

    @Test
    void thePropertyWithoutTheFeatureWritesNoVector() {
        Target t = Target.ofThreeFiles(false);
        t.configure(Map.of("delta.enableDeletionVectors", "true"));
        t.change("DELETE FROM t WHERE id = 2");
        assertThat(t.last("add")).singleElement().matches(add -> !add.has("deletionVector"));
    }

    @Test
    void vectorsShareAFileInTheFormatOfTheProtocol() throws IOException {
        Target t = Target.ofThreeFiles(true);
        t.lake().withSystem("task_max_writer_count", "1").run("DELETE FROM t WHERE id IN (1, 12, 13)");
        byte[] bytes = Files.readAllBytes(Iterables.getOnlyElement(
                Sets.filter(t.files(), file -> file.toString().endsWith(".bin"))));
        assertThat(bytes[0]).isEqualTo((byte) 1);

        List<List<Long>> vectors = new ArrayList<>();
        for (ObjectNode add : t.last("add")) {
            int offset = add.at("/deletionVector/offset").asInt();
            int size = add.at("/deletionVector/sizeInBytes").asInt();
            CRC32 checksum = new CRC32();
            checksum.update(bytes, offset + 4, size);
            assertThat(ByteBuffer.wrap(bytes).getInt(offset)).isEqualTo(size);
            assertThat(Integer.reverseBytes(ByteBuffer.wrap(bytes).getInt(offset + 4)))
                    .isEqualTo(1681511377);
            assertThat(ByteBuffer.wrap(bytes).getInt(offset + 4 + size)).isEqualTo((int) checksum.getValue());
            Roaring64NavigableMap rows = new Roaring64NavigableMap();
            rows.deserializePortable(new DataInputStream(new ByteArrayInputStream(bytes, offset + 8, size - 4)));
            vectors.add(Longs.asList(rows.toArray()));
        }
        assertThat(vectors).containsExactlyInAnyOrder(List.of(1L), List.of(2L, 3L));
    }

    @Test
    void twoResultsForOneFileAreRefused() {
        FileChange change = new FileChange("a.parquet", 10, 1, 0, 0, Optional.empty());
        assertThatThrownBy(() -> new MergeResults(List.of(change, change), List.of(), 0).changesByPath())
                .hasMessageContaining("Two writers changed the file a.parquet");
    }
}
