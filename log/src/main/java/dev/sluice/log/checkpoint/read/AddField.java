package dev.sluice.log.checkpoint.read;

import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

import dev.sluice.log.action.ActionKind;
import io.trino.parquet.Column;
import io.trino.parquet.ParquetTypeUtils;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One field inside {@code add}, as a channel of its own. */
record AddField(Column channel, int depth) {
    /** Empty if the file lacks it. */
    static Optional<AddField> of(CheckpointFile file, List<String> path, Type type) {
        Type nested = type;
        for (String name : path.reversed()) {
            nested = RowType.from(List.of(RowType.field(name, nested)));
        }
        Type whole = nested;
        return file.find(fromRoot(path))
                .flatMap(_ -> file.find(fromRoot(List.of())))
                .flatMap(add -> ParquetTypeUtils.constructField(whole, add))
                .map(field -> new AddField(new Column(nameOf(path), field), path.size()));
    }

    /** Channels are told apart by their names, and a column's own name may have a dot. */
    private static String nameOf(List<String> path) {
        return path.stream().map(name -> "`" + name.replace("`", "``") + "`").collect(joining("."));
    }

    /** The chunk of a field that has one value in each row. */
    static Optional<ColumnChunkMetadata> chunk(BlockMetadata group, List<String> path) {
        String[] names =
                fromRoot(path).stream().map(name -> name.toLowerCase(ENGLISH)).toArray(String[]::new);
        return group.columns().stream()
                .filter(chunk -> Arrays.equals(chunk.getPath().toArray(), names)
                        && !chunk.getPrimitiveType().isRepetition(org.apache.parquet.schema.Type.Repetition.REPEATED))
                .findFirst();
    }

    static List<String> fromRoot(List<String> path) {
        return Stream.concat(Stream.of(ActionKind.ADD.logName()), path.stream()).toList();
    }

    /** The field's values in the channel's block, null wherever a struct around it is. */
    Block values(Block add) {
        Block block = add;
        for (int level = 0; level < depth; level++) {
            block = RowBlock.getRowFieldsFromBlock(block).getFirst();
        }
        return block;
    }
}
