package dev.sluice.log.storage;

import static dev.sluice.log.testing.TestingTables.file;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.log.testing.MemoryStore;
import io.trino.filesystem.Location;
import io.trino.filesystem.local.LocalFileSystem;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestSideFiles {
    @TempDir
    private Path disk;

    private SideFiles open(boolean local) {
        return SideFiles.own(
                local
                        ? new TableStorage(new LocalFileSystem(disk), Location.of("local:///t"), Optional.of(disk))
                        : new MemoryStore().table("t").storage());
    }

    @Test
    void aNoteIsStoredWithTheVersionOfItsFormat() {
        SideFiles files = open(true);
        assertThat(files.read("a.json", note -> note)).isEmpty();
        files.write("a.json", SideFiles.blank().put("n", 7));

        assertThat(disk.resolve("t/_delta_log/_sluice/a.json"))
                .binaryContent()
                .asString(UTF_8)
                .isEqualTo("{\"formatVersion\":1,\"n\":7}\n");
        assertThat(files.read("a.json", note -> SideFiles.number(note, "n"))).contains(7L);
    }

    @Test
    void aNoteThatCannotBeUnderstoodIsNotTakenForAbsent() {
        SideFiles files = open(false);
        Map.of(
                        "{\"formatVersion\":2}",
                        "has format version 2",
                        "{\"formatVersion\":1}",
                        "it has no text name",
                        "{",
                        "is corrupt",
                        "",
                        "is corrupt")
                .forEach((content, error) -> {
                    files.replace("a.json", content.getBytes(UTF_8));
                    assertThatThrownBy(() -> files.read("a.json", note -> SideFiles.text(note, "name")))
                            .hasMessageContainingAll("_sluice/a.json", error);
                    assertThat(files.readIfUsable("a.json", note -> SideFiles.text(note, "name")))
                            .isEmpty();
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFolderListsItsOwnFilesInOrder(boolean local) {
        SideFiles files = open(local);
        assertThat(files.list("f")).isEmpty();
        for (String name : List.of("f/c", "f/a", "f/b/below", "f2/beside", "f/gone")) {
            assertThat(files.create(name, new byte[1])).isTrue();
        }
        assertThat(files.create("f/a", new byte[2])).isFalse();
        files.delete("f/gone");

        assertThat(files.list("f"))
                .extracting(file -> file.name() + file.size())
                .containsExactly("a1", "c1");
    }
}
