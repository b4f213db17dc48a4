package dev.sluice.plugin.procedure.constraint;

import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.execute.Execution;
import java.util.Optional;

/** @param expression empty to drop the constraint */
public record ConstraintChange(TableEntry table, long readVersion, String name, Optional<String> expression)
        implements Execution {
    @Override
    public String procedure() {
        return expression.isPresent() ? ConstraintProcedures.ADD : ConstraintProcedures.DROP;
    }
}
