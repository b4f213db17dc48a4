package io.unitycatalog.spark;

import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Stands in for Unity Catalog's Spark connector. Delta Lake creates, loads and commits to managed tables with a client of
 * its own, but only in a catalog whose class has this very name.
 */
@SuppressWarnings("overrides") // Scala has compiled an inherited method without its varargs.
public final class UCSingleCatalog extends DeltaCatalog {
    @Override
    public void initialize(String name, CaseInsensitiveStringMap options) {
        setDelegateCatalog(new OtherTables(name));
        super.initialize(name, options);
    }

    /** The connector's own part, which is the tables that Delta Lake's client does not serve. There are none. */
    private record OtherTables(String name) implements TableCatalog {
        @Override
        public void initialize(String catalogName, CaseInsensitiveStringMap options) {}

        @Override
        public Identifier[] listTables(String[] namespace) {
            return new Identifier[0];
        }

        @Override
        public Table loadTable(Identifier table) throws NoSuchTableException {
            throw new NoSuchTableException(table);
        }

        @Override
        public Table alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
            throw new NoSuchTableException(table);
        }

        @Override
        public boolean dropTable(Identifier table) {
            return false;
        }

        @Override
        public void renameTable(Identifier from, Identifier to) throws NoSuchTableException {
            throw new NoSuchTableException(from);
        }
    }
}
