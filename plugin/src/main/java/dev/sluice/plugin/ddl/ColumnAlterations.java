package dev.sluice.plugin.ddl;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.Streams;
import dev.sluice.log.definition.ClusteringDomain;
import dev.sluice.log.definition.Draft;
import dev.sluice.log.expression.Defaults;
import dev.sluice.log.expression.FieldRules;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.features.TableFeature;
import dev.sluice.log.json.LogJson;
import dev.sluice.log.schema.ColumnMappingMode;
import dev.sluice.log.schema.ColumnNames;
import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.DeltaType;
import dev.sluice.log.schema.FieldPath;
import dev.sluice.log.schema.IndexedColumns;
import dev.sluice.log.schema.SchemaWidening;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TimeOutOfRangeException;
import dev.sluice.log.schema.TypeChange;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.transaction.Operation;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.plugin.write.rules.ColumnRules;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ColumnPosition;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/** The statements that change a column or a field. None of them touches a data file. */
public final class ColumnAlterations {
    private final Alteration table;
    private final Draft draft;
    private final TableSchema schema;
    private final TypeMapping types;
    private final DateRangeCheck dates;

    public ColumnAlterations(Alteration table, TypeMapping types, DateRangeCheck dates) {
        this.table = table;
        this.draft = table.draft();
        this.schema = table.before().schema();
        this.types = types;
        this.dates = dates;
    }

    public void addColumn(ColumnMetadata column, ColumnPosition position) {
        ComputedColumns.checkAddable(column);
        if (!column.isNullable() && table.hasRows()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot add the NOT NULL column %s to a table that has rows".formatted(column.getName()));
        }
        if (column.getDefaultValue().isPresent() && table.hasRows()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot add the column %s with a default to a table that has rows, since they would read as NULL. Add it, then use ALTER COLUMN ... SET DEFAULT"
                            .formatted(column.getName()));
        }
        List<DeltaField> columns = schema.struct().fields();
        int index =
                switch (position) {
                    case ColumnPosition.First _ -> 0;
                    case ColumnPosition.After after ->
                        columns.indexOf(FieldPath.ROOT.child(after.columnName()).field(schema.struct())) + 1;
                    case ColumnPosition.Last _ -> columns.size();
                };
        add(FieldPath.ROOT, TableDefinitions.field(column, types), index);
    }

    public void addField(FieldPath parent, String name, Type type) {
        add(parent, new DeltaField(name, types.toDelta(type)), Integer.MAX_VALUE);
    }

    private void add(FieldPath parent, DeltaField field, int index) {
        checkFree(parent.child(field.name()));
        DeltaField mapped = draft.mapped(field);
        draft.setSchema(parent.changeFields(draft.schema(), fields -> {
            List<DeltaField> longer = new ArrayList<>(fields);
            longer.add(Math.min(index, fields.size()), mapped);
            return longer;
        }));
        table.commit(
                new Operation(OperationKind.ADD_COLUMNS).withParameter("columns", asJson(parent.child(field.name()))));
    }

    public void drop(FieldPath path) {
        DeltaField field = path.field(schema.struct());
        if (path.isColumn() && schema.isPartitionColumn(field)) {
            throw refuse("drop", path, "it is a partition column");
        }
        if (path.isColumn() && schema.dataColumns().size() == 1) {
            throw refuse("drop", path, "it is the last column that is not a partition column");
        }
        FieldPath physical = new FieldPath(path.physicalNames(schema.struct(), schema.mappingMode()));
        if (ClusteringDomain.columns(table.before()).stream().anyMatch(physical::covers)) {
            throw refuse("drop", path, "the table is clustered by it");
        }
        ColumnRules.checkNotReferenced(table.before(), path.names(), "drop");
        checkMapped("drop", path);
        table.settings().all().forEach(setting -> setting.beforeDrop(draft, path));
        draft.setSchema(path.parent()
                .changeFields(
                        draft.schema(),
                        fields -> fields.stream()
                                .filter(other -> !other.equals(field))
                                .toList()));
        changeStatisticsColumns(
                names -> names.stream().filter(name -> !path.covers(name)).toList());
        table.commit(new Operation(OperationKind.DROP_COLUMNS).withParameter("columns", asJson(path)));
    }

    /** Partition values, statistics and the clustering columns are kept by physical name, which stays. */
    public void rename(FieldPath path, String name) {
        FieldPath renamed = path.parent().child(name);
        checkFree(renamed);
        ColumnRules.checkNotReferenced(table.before(), path.names(), "rename");
        checkMapped("rename", path);
        draft.changeField(path, field -> field.withName(name));
        draft.setPartitionColumns(draft.partitionColumns().stream()
                .map(column -> path.covers(List.of(column)) ? name : column)
                .toList());
        int depth = path.names().size() - 1;
        changeStatisticsColumns(names -> names.stream()
                .map(parts -> path.covers(parts) ? withPart(parts, depth, name) : parts)
                .toList());
        table.commit(new Operation(OperationKind.RENAME_COLUMN)
                .withParameter("oldColumnPath", path.toString())
                .withParameter("newColumnPath", renamed.toString()));
    }

    public void setType(FieldPath path, Type type) {
        if (widen(path, types.toDelta(type))) {
            commitChange(path);
        }
    }

    /**
     * Widens types and adds columns and fields, for a commit that the caller makes.
     *
     * @param wanted has every field of the table in its place, and the new ones after them
     */
    public Redefinition evolve(DeltaStruct wanted) {
        Streams.forEachPair(schema.struct().fields().stream(), wanted.fields().stream(), (column, next) -> {
            if (!column.type().equals(next.type())) {
                var _ = widen(FieldPath.ROOT.child(column.name()), SchemaWidening.widened(column.type(), next.type()));
            }
        });
        draft.setSchema((DeltaStruct) SchemaWidening.extended(draft.schema(), wanted, draft::mapped));
        return table.result();
    }

    /** Returns whether any type changed. */
    private boolean widen(FieldPath path, DeltaType type) {
        OptionalLong version =
                TableFeature.TYPE_WIDENING.isPreviewIn(table.before().protocol())
                        ? OptionalLong.of(table.nextVersion())
                        : OptionalLong.empty();
        DeltaStruct widened = TypeChange.apply(draft.schema(), path, type, version);
        if (widened.equals(draft.schema())) {
            return false;
        }
        checkNotComputed("change the type of", path);
        ColumnRules.checkNotReferenced(table.before(), path.names(), "change the type of");
        draft.setSchema(widened);
        draft.set(TableConfiguration.TYPE_WIDENING, "true");
        table.settings().all().forEach(setting -> setting.afterTypeChange(draft, path));
        checkDates(path);
        return true;
    }

    private void checkDates(FieldPath path) {
        FieldPath column = FieldPath.ROOT.child(path.names().getFirst());
        for (DateRangeCheck.Widened widened :
                DateRangeCheck.find(schema, column.field(schema.struct()), column.field(draft.schema()))) {
            table.checkRows((session, read) -> {
                try {
                    dates.run(session, read, widened);
                } catch (TimeOutOfRangeException e) {
                    throw refuse(
                            "change the type of",
                            path,
                            "it holds the date %s, which no timestamp can hold. Update or delete such rows first"
                                    .formatted(e.value()));
                }
            });
        }
    }

    /** @param literal as Trino spells it; empty drops the default */
    public void setDefault(FieldPath path, Optional<String> literal) {
        if (literal.isPresent()) {
            checkNotComputed("give a default to", path);
        }
        draft.changeField(
                path,
                field -> field.withText(DeltaField.DEFAULT, literal.map(text -> Defaults.toSpark(text, field.type()))));
        commitChange(path);
    }

    public void dropNotNull(FieldPath path) {
        draft.changeField(path, DeltaField::asNullable);
        commitChange(path);
    }

    public void setComment(FieldPath path, Optional<String> comment) {
        draft.changeField(path, field -> field.withText(DeltaField.COMMENT, comment));
        commitChange(path);
    }

    private void commitChange(FieldPath path) {
        table.commit(new Operation(OperationKind.CHANGE_COLUMN).withParameter("column", path.toString()));
    }

    private void changeStatisticsColumns(UnaryOperator<List<List<String>>> change) {
        draft.configuration().get(IndexedColumns.NAMES).map(ColumnNames::parse).ifPresent(names -> {
            List<List<String>> changed = change.apply(names);
            if (!changed.equals(names)) {
                draft.set(IndexedColumns.NAMES, ColumnNames.format(changed));
            }
        });
    }

    private static List<String> withPart(List<String> parts, int index, String part) {
        List<String> changed = new ArrayList<>(parts);
        changed.set(index, part);
        return changed;
    }

    private void checkFree(FieldPath path) {
        if (path.findField(schema.struct()).isPresent()) {
            throw new TrinoException(
                    StandardErrorCode.COLUMN_ALREADY_EXISTS, "Column '%s' already exists".formatted(path));
        }
    }

    private void checkMapped(String verb, FieldPath path) {
        if (schema.mappingMode() == ColumnMappingMode.NONE) {
            throw refuse(
                    verb,
                    path,
                    "that needs column mapping. Turn it on with ALTER TABLE %s SET PROPERTIES column_mapping_mode = 'name'"
                            .formatted(table.name()));
        }
    }

    private void checkNotComputed(String verb, FieldPath path) {
        if (FieldRules.isComputed(FieldPath.ROOT.child(path.names().getFirst()).field(schema.struct()))) {
            throw refuse(verb, path, "it is a generated or identity column");
        }
    }

    private static String asJson(FieldPath path) {
        return LogJson.toText(List.of(path.toString()));
    }

    private static TrinoException refuse(String verb, FieldPath path, String reason) {
        return new TrinoException(NOT_SUPPORTED, "Cannot %s column %s: %s".formatted(verb, path, reason));
    }
}
