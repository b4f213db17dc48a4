package dev.sluice.plugin.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import io.trino.spi.connector.ConnectorViewDefinition;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Digests of what a query's meaning hangs on. They are stored, so what goes into them is part of the format. */
public final class Signatures {
    private Signatures() {}

    /** @param words the names of the wanted columns, if not all are */
    public static List<DeltaField> named(TableSchema schema, Optional<Set<String>> words) {
        return schema.struct().fields().stream()
                .filter(field -> words.map(names -> names.contains(field.name().toLowerCase(ENGLISH)))
                        .orElse(true))
                .toList();
    }

    /** Stays the same as long as the same files give the same values for these columns. */
    public static String ofColumns(TableSchema schema, Optional<Set<String>> words, TypeMapping types) {
        List<DeltaField> fields = named(schema, words);
        return digest(List.of(
                schema.mappingMode().name(),
                schema.zone().getId(),
                schema.partitionColumnNames(),
                typesOf(fields, types),
                new DeltaStruct(fields)
                        .allFields().stream()
                                .map(field -> List.of(
                                        field.physicalName(schema.mappingMode()),
                                        field.id().orElse(-1)))
                                .toList()));
    }

    static List<List<String>> typesOf(List<DeltaField> fields, TypeMapping types) {
        return fields.stream()
                .map(field -> List.of(
                        field.name().toLowerCase(ENGLISH),
                        types.toTrino(field.type()).getTypeId().getId()))
                .toList();
    }

    public static String ofView(ConnectorViewDefinition view) {
        return digest(List.of(
                view.getOriginalSql(),
                view.getCatalog().orElse(""),
                view.getSchema().orElse(""),
                view.getOwner().orElse(""),
                view.isRunAsInvoker(),
                Lists.transform(view.getPath(), step -> List.of(step.getCatalogName(), step.getSchemaName())),
                Lists.transform(
                        view.getColumns(),
                        column -> List.of(column.getName(), column.getType().getId()))));
    }

    static String digest(List<?> parts) {
        return Hashing.sha256().hashString(LogJson.toText(parts), UTF_8).toString();
    }
}
