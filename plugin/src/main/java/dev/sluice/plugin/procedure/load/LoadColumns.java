package dev.sluice.plugin.procedure.load;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import dev.sluice.log.schema.DeltaField;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.DeltaStruct;
import dev.sluice.log.schema.SchemaWidening;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.optimizeprocedure.source.SourceRequest;
import dev.sluice.plugin.ddl.Alteration;
import dev.sluice.plugin.ddl.ColumnAlterations;
import dev.sluice.plugin.ddl.DateRangeCheck;
import dev.sluice.plugin.ddl.Redefinition;
import dev.sluice.plugin.ddl.TableSettings;
import dev.sluice.plugin.execute.Invocation;
import io.trino.spi.TrinoException;
import java.util.Optional;

/** The change that a load makes to its table's columns, under the rules and with the rights of {@code ALTER TABLE}. */
record LoadColumns(TableSettings settings, TypeMapping types, DateRangeCheck dates) {
    /** @param inFiles the files' columns, if the table is to make room for them */
    Optional<Redefinition> change(
            Invocation invocation, Snapshot read, SourceRequest request, Optional<DeltaStruct> inFiles) {
        DeltaStruct before = read.schema().struct();
        request.ownColumns().fields().stream()
                .flatMap(own -> before.field(own.name()).stream())
                .forEach(LoadColumns::checkText);
        DeltaStruct wanted =
                SchemaWidening.merged(SchemaWidening.merged(before, inFiles.orElse(before)), request.ownColumns());
        if (wanted.equals(before)) {
            return Optional.empty();
        }
        int known = before.fields().size();
        if (wanted.fields().size() > known) {
            invocation.accessControl().checkCanAddColumn(null, invocation.name());
        }
        if (!wanted.fields().subList(0, known).equals(before.fields())) {
            invocation.accessControl().checkCanAlterColumn(null, invocation.name());
        }
        Alteration table =
                new Alteration(invocation.session(), invocation.name(), read, invocation.transaction(), settings);
        return Optional.of(new ColumnAlterations(table, types, dates).evolve(wanted));
    }

    private static void checkText(DeltaField column) {
        if (column.type() != DeltaPrimitive.STRING) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "copy_into fills the column %s with text, so it must be a varchar".formatted(column.name()));
        }
    }
}
