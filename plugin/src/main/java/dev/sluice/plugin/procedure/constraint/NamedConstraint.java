package dev.sluice.plugin.procedure.constraint;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.sluice.log.features.TableConfiguration;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.log.transaction.OperationKind;
import dev.sluice.log.transaction.TableRules;
import dev.sluice.plugin.catalog.TableErrors;
import dev.sluice.plugin.execute.Invocation;
import dev.sluice.plugin.execute.Parameter;
import dev.sluice.plugin.execute.TypedNames;
import java.util.Map;
import java.util.Set;

/**
 * The constraint that a statement names.
 *
 * @param keys the table's properties that hold it. Other engines may have written the name in several letter cases
 * @param all the names of the table's constraints
 */
record NamedConstraint(String name, Set<String> keys, Set<String> all) {
    static final Parameter<String> NAME = Parameter.text("name", "The constraint's name");

    /** Refuses a caller who may not change the table's properties. */
    static NamedConstraint of(Invocation invocation, OperationKind kind) {
        invocation.accessControl().checkCanSetTableProperties(null, invocation.name(), Map.of());
        TableHeader header = invocation.snapshot().header();
        TableErrors.run(invocation.name(), () -> TableRules.check(header, kind));
        SetMultimap<String, String> keys = HashMultimap.create();
        for (String key : header.metadata().configuration().keySet()) {
            if (key.toLowerCase(ENGLISH).startsWith(TableConfiguration.CONSTRAINT_PREFIX)) {
                keys.put(
                        key.substring(TableConfiguration.CONSTRAINT_PREFIX.length())
                                .toLowerCase(ENGLISH),
                        key);
            }
        }
        String name = TypedNames.read(invocation.require(NAME), keys::containsKey);
        return new NamedConstraint(name, Set.copyOf(keys.get(name)), keys.keySet());
    }
}
