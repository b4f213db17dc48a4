package dev.sluice.plugin.write;

import dev.sluice.datafile.rules.RowRules;
import dev.sluice.datafile.write.WriteTarget;
import dev.sluice.log.schema.TypeMapping;
import dev.sluice.log.snapshot.TableHeader;
import dev.sluice.metastore.TableEntry;
import io.trino.spi.type.Type;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** What a worker needs to write a table's files. */
public record Destination(TableEntry table, WriteTarget target, List<Type> inputTypes, RowRules rules) {
    static Destination of(TableEntry table, TableHeader header, TypeMapping types) {
        return of(
                table,
                header,
                header.schema().struct().fields().stream()
                        .map(field -> types.toTrino(field.type()))
                        .toList());
    }

    /**
     * For pages that have every column of the table, in order. The header may be that of a version not yet committed.
     * Refuses a table whose rules cannot be honoured.
     */
    public static Destination of(TableEntry table, TableHeader header, List<Type> inputTypes) {
        RowRules rules = RowRules.of(header);
        return of(table, header, inputTypes, rules, rules.requiredStatistics(header.schema()));
    }

    /** For rows that are only copied, which works even where Sluice cannot evaluate the table's rules. */
    public static Destination ofCopies(TableEntry table, TableHeader header, List<Type> inputTypes) {
        return of(table, header, inputTypes, RowRules.declaredBy(header), Set.of());
    }

    private static Destination of(
            TableEntry table, TableHeader header, List<Type> inputTypes, RowRules rules, Set<List<String>> statistics) {
        return new Destination(table, WriteTarget.of(header, statistics), inputTypes, rules);
    }

    public Destination at(Instant statementStart) {
        return new Destination(table, target, inputTypes, rules.at(statementStart));
    }
}
