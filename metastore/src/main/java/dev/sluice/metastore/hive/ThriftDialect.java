package dev.sluice.metastore.hive;

import com.google.common.base.Strings;
import com.google.common.base.Utf8;
import dev.sluice.metastore.TableDescription;
import io.trino.hive.thrift.metastore.MetaException;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.Table;
import io.trino.spi.connector.SchemaTableName;

/** A Hive metastore service, which has its own access to the files. */
public final class ThriftDialect implements Dialect {
    /** The width of the column in the service's database, in its older schemas. */
    static final int MAX_PARAMETER_BYTES = 4000;

    /** The protocol has no exception for it, so the service sends the name of its authorizer's. */
    @Override
    public boolean isDenial(Throwable cause) {
        return cause instanceof MetaException answer
                && Strings.nullToEmpty(answer.getMessage()).contains("AccessControlException");
    }

    @Override
    public boolean canStore(TableDescription description) {
        return Utf8.encodedLength(description.schema()) <= MAX_PARAMETER_BYTES
                && Utf8.encodedLength(description.comment().orElse("")) <= MAX_PARAMETER_BYTES;
    }

    @Override
    public void renameRelation(HiveMetastore client, Table table, SchemaTableName to) {
        // The service may move a managed table's folder, and would leave the entry's path pointing at the old one.
        if (HiveEntries.isManaged(table) || HiveEntries.isTranslated(table)) {
            renameByCopy(client, table, to);
        } else {
            Dialect.super.renameRelation(client, table, to);
        }
    }
}
