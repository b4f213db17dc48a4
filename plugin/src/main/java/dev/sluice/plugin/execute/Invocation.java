package dev.sluice.plugin.execute;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static java.util.Locale.ENGLISH;

import dev.sluice.log.snapshot.Snapshot;
import dev.sluice.log.text.Nearest;
import dev.sluice.metastore.TableEntry;
import dev.sluice.plugin.transaction.SluiceTransaction;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.type.TypeUtils;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A procedure or a table function, as one statement names it.
 *
 * @param arguments by their names in lower case, without those that are NULL
 * @param altered the table of an {@code ALTER TABLE EXECUTE}
 */
public record Invocation(
        ConnectorSession session,
        ConnectorAccessControl accessControl,
        SluiceTransaction transaction,
        Map<String, Object> arguments,
        Optional<TableEntry> altered) {
    public static Invocation ofTableFunction(
            ConnectorSession session,
            ConnectorAccessControl accessControl,
            SluiceTransaction transaction,
            Map<String, Argument> arguments) {
        Map<String, Object> values = new HashMap<>();
        arguments.forEach((name, argument) -> {
            if (argument instanceof ScalarArgument scalar && scalar.getValue() != null) {
                Block value = TypeUtils.writeNativeValue(scalar.getType(), scalar.getValue());
                values.put(name.toLowerCase(ENGLISH), scalar.getType().getObjectValue(value, 0));
            }
        });
        return new Invocation(session, accessControl, transaction, values, Optional.empty());
    }

    public Invocation in(SluiceTransaction other) {
        return new Invocation(session, accessControl, other, arguments, altered);
    }

    public <T> Optional<T> get(Parameter<T> parameter) {
        return Optional.ofNullable(arguments.get(parameter.name())).map(parameter.reader());
    }

    public boolean isSet(Parameter<Boolean> flag) {
        return get(flag).orElse(false);
    }

    public String require(Parameter<String> parameter) {
        return get(parameter)
                .filter(text -> !text.isBlank())
                .orElseThrow(() -> new TrinoException(
                        INVALID_PROCEDURE_ARGUMENT,
                        "The argument %s is required, and cannot be null or empty".formatted(parameter.name())));
    }

    /** The altered table's name, or else the one that {@code schema_name} and {@code table_name} give. */
    public SchemaTableName name() {
        return altered.map(TableEntry::name).orElseGet(() -> name(Parameter.SCHEMA_NAME, Parameter.TABLE_NAME));
    }

    public SchemaTableName name(Parameter<String> schema, Parameter<String> table) {
        String schemaName = schemaName(schema);
        return new SchemaTableName(
                schemaName,
                TypedNames.read(
                        require(table),
                        name -> transaction
                                .metastore()
                                .getRelation(new SchemaTableName(schemaName, name))
                                .isPresent()));
    }

    public String schemaName(Parameter<String> schema) {
        return TypedNames.read(
                require(schema), name -> transaction.metastore().getSchema(name).isPresent());
    }

    public void checkCanInsert() {
        accessControl.checkCanInsertIntoTable(null, name(), Optional.empty());
    }

    /** The table of {@link #name()}. Check the caller's rights first, since the error tells whether it exists. */
    public TableEntry table() {
        return altered.orElseGet(() -> table(name()));
    }

    public TableEntry table(SchemaTableName name) {
        return transaction
                .entry(name)
                .orElseThrow(() -> new TrinoException(StandardErrorCode.TABLE_NOT_FOUND, notFound(name)));
    }

    private String notFound(SchemaTableName name) {
        List<String> visible = VisibleTables.in(transaction.metastore(), accessControl, name.getSchemaName()).stream()
                .map(SchemaTableName::getTableName)
                .toList();
        String unqualified = name.getTableName().substring(name.getTableName().lastIndexOf('.') + 1);
        return "Table %s does not exist%s".formatted(name, Nearest.offer(unqualified, visible));
    }

    /** The latest version of {@link #table()}. */
    public Snapshot snapshot() {
        return transaction.latest(session, table());
    }
}
