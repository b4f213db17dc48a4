package dev.sluice.plugin.read.rewrite;

import static java.util.Objects.requireNonNull;

import dev.sluice.log.json.LogJson;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.transaction.SluiceTransaction;
import dev.sluice.plugin.view.ViewDefinition;
import io.airlift.json.JsonCodec;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Optional;

/**
 * A table's note of a view that may answer for it. It is kept under the id of the view's definition, so it does not
 * vouch for what replaces the view.
 *
 * @param columns those that the view reads. A query of any other does not look at the view
 */
public record ViewLink(int version, String schema, String view, List<String> columns) {
    private static final int VERSION = 1;
    private static final JsonCodec<ViewLink> CODEC = JsonCodec.jsonCodec(ViewLink.class);

    static ViewLink of(SchemaTableName view, List<String> columns) {
        return new ViewLink(VERSION, view.getSchemaName(), view.getTableName(), columns);
    }

    /** Empty for a damaged one, or one of a later release. */
    static Optional<ViewLink> parse(String json) {
        try {
            return Optional.ofNullable(CODEC.fromJson(json)).filter(link -> link.version == VERSION);
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    public ViewLink {
        requireNonNull(schema, "schema is null");
        requireNonNull(view, "view is null");
        columns = List.copyOf(columns);
    }

    String toJson() {
        return LogJson.toText(this);
    }

    /** Empty if the view has been dropped, renamed or replaced. */
    Optional<TableEntry> find(SluiceTransaction transaction, String definitionId) {
        return transaction
                                .metastore()
                                .getRelation(new SchemaTableName(schema, view))
                                .orElse(null)
                        instanceof TableEntry entry
                ? ViewDefinition.of(entry)
                        .filter(definition -> definition.id().equals(definitionId))
                        .map(_ -> entry)
                : Optional.empty();
    }
}
