package dev.sluice.log.parquet.encode;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.lists.MoreLists;
import java.util.List;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/**
 * A column of a file, or a part of one. The children of a list or a map are those of its repeated group.
 *
 * @param definition the level of an entry that has a value here
 * @param repetition how many lists and maps lie above it
 */
public record Field(Type type, List<String> path, int definition, int repetition, List<Field> children) {
    public static List<Field> columns(MessageType schema) {
        return children(schema.getFields(), List.of(), 0, 0);
    }

    private static List<Field> children(List<Type> types, List<String> parent, int definition, int repetition) {
        ImmutableList.Builder<Field> fields = ImmutableList.builder();
        for (Type type : types) {
            List<String> path = MoreLists.append(parent, type.getName());
            List<Type> inner =
                    type.isPrimitive() ? List.of() : type.asGroupType().getFields();
            if (type.isRepetition(Repetition.REPEATED)) {
                fields.addAll(children(inner, path, definition + 1, repetition + 1));
            } else {
                int level = type.isRepetition(Repetition.OPTIONAL) ? definition + 1 : definition;
                fields.add(new Field(type, path, level, repetition, children(inner, path, level, repetition)));
            }
        }
        return fields.build();
    }

    boolean isOptional() {
        return type.isRepetition(Repetition.OPTIONAL);
    }
}
