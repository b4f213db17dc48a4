package dev.sluice.plugin.procedure.constraint;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import com.google.inject.multibindings.ProvidesIntoSet;
import dev.sluice.plugin.execute.TableProcedure;
import dev.sluice.plugin.write.rules.ZoneCheck;

public final class ConstraintModule implements Module {
    @Override
    public void configure(Binder binder) {
        binder.bind(ConstraintProcedures.class).in(Scopes.SINGLETON);
        binder.bind(ZoneCheck.class).in(Scopes.SINGLETON);
    }

    @ProvidesIntoSet
    static TableProcedure addConstraint(ConstraintProcedures procedures) {
        return procedures.named(ConstraintProcedures.ADD);
    }

    @ProvidesIntoSet
    static TableProcedure dropConstraint(ConstraintProcedures procedures) {
        return procedures.named(ConstraintProcedures.DROP);
    }
}
