package dev.sluice.plugin.handle;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.ImmutableList;
import dev.sluice.log.schema.DeltaPrimitive;
import dev.sluice.log.schema.TableSchema;
import dev.sluice.log.schema.TypeMapping;
import io.trino.spi.TrinoException;
import io.trino.spi.type.RowType;
import io.trino.spi.type.Type;

/**
 * The hidden column in which a table procedure moves whole rows from its readers to its writers, past the types that
 * queries see. After the fields named here come the table's columns in their exact types.
 */
public final class ExactRow {
    public static final String NAME = "$exact_row";

    /** Rows of one bucket go to one writer. */
    public static final int BUCKET = 0;

    /** The row's place in its bucket. */
    public static final int POSITION = 1;

    /** What the reader has to tell the writer. */
    public static final int NOTE = 2;

    public static final int ROW_ID = 3;
    public static final int COMMIT_VERSION = 4;
    public static final int FIRST_COLUMN = 5;

    private ExactRow() {}

    public static SluiceColumn column(TableSchema schema, TypeMapping types) {
        TypeMapping exact = types.exact();
        ImmutableList.Builder<Type> fields = ImmutableList.<Type>builder().add(BIGINT, BIGINT, VARCHAR, BIGINT, BIGINT);
        schema.struct().fields().forEach(field -> fields.add(exact.toTrino(field.type())));
        return SluiceColumn.hidden(
                SluiceColumn.Role.EXACT_ROW, NAME, DeltaPrimitive.BINARY, RowType.anonymous(fields.build()));
    }

    /** A query could otherwise read columns that its user has no right to. */
    public static TrinoException notForQueries() {
        return new TrinoException(NOT_SUPPORTED, "Only table procedures can read the column " + NAME);
    }
}
