package dev.sluice.plugin.metastore;

import com.google.common.reflect.Reflection;
import io.trino.hive.thrift.metastore.AlreadyExistsException;
import io.trino.hive.thrift.metastore.Database;
import io.trino.hive.thrift.metastore.GetTableRequest;
import io.trino.hive.thrift.metastore.GetTableResult;
import io.trino.hive.thrift.metastore.HiveObjectPrivilege;
import io.trino.hive.thrift.metastore.HiveObjectRef;
import io.trino.hive.thrift.metastore.NoSuchObjectException;
import io.trino.hive.thrift.metastore.PrincipalType;
import io.trino.hive.thrift.metastore.Table;
import io.trino.hive.thrift.metastore.TableMeta;
import io.trino.hive.thrift.metastore.ThriftHiveMetastore;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.thrift.TException;
import org.apache.thrift.server.TServer;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransportException;

/** A Hive metastore on loopback that, like Hive 4, stores managed tables as external ones. It deletes no files. */
public final class ThriftServer implements AutoCloseable {
    private final Map<String, Database> databases = new ConcurrentSkipListMap<>();
    private final Map<String, Table> tables = new ConcurrentSkipListMap<>();
    private final List<String> droppedWithData = new CopyOnWriteArrayList<>();
    private final TServerSocket socket;
    private final TServer server;

    public ThriftServer() throws TTransportException {
        socket = new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        ThriftHiveMetastore.Iface service = Reflection.newProxy(
                ThriftHiveMetastore.Iface.class, (_, method, arguments) -> answer(method.getName(), arguments));
        server = new TThreadPoolServer(new TThreadPoolServer.Args(socket)
                .minWorkerThreads(1)
                .processor(new ThriftHiveMetastore.Processor<>(service)));
        Thread.ofPlatform().daemon().start(server::serve);
    }

    public String uri() {
        return "thrift://127.0.0.1:" + socket.getServerSocket().getLocalPort();
    }

    Database schema(String name) {
        return databases.get(name);
    }

    /** The tables by {@code schema.table}. */
    Map<String, Table> tables() {
        return tables;
    }

    /** The tables whose files a real service would have been free to delete. */
    List<String> droppedWithData() {
        return droppedWithData;
    }

    private Object answer(String call, Object[] arguments) throws TException {
        return switch (call) {
            case "setUgi" -> List.of();
            case "getAllDatabases" -> List.copyOf(databases.keySet());
            case "getDatabase" -> found(databases.get((String) arguments[0]));
            case "createDatabase" -> databases.put(((Database) arguments[0]).getName(), (Database) arguments[0]);
            case "dropDatabase" -> found(databases.remove((String) arguments[0]));
            case "getTableMeta" ->
                tables.values().stream()
                        .filter(table -> table.getDbName().equals(arguments[0]))
                        .map(table -> new TableMeta(table.getDbName(), table.getTableName(), table.getTableType())
                                .setComments(table.getParameters().get("comment")))
                        .toList();
            case "getTableReq" -> {
                GetTableRequest request = (GetTableRequest) arguments[0];
                yield new GetTableResult(found(tables.get(request.getDbName() + "." + request.getTblName())));
            }
            case "listPrivileges" -> grants((HiveObjectRef) arguments[2]);
            case "createTable" -> create((Table) arguments[0]);
            case "alterTableWithEnvironmentContext" -> alter(arguments[0] + "." + arguments[1], (Table) arguments[2]);
            case "dropTable" -> {
                String key = arguments[0] + "." + arguments[1];
                if ((boolean) arguments[2]) {
                    droppedWithData.add(key);
                }
                yield found(tables.remove(key));
            }
            default -> throw new UnsupportedOperationException(call);
        };
    }

    private List<HiveObjectPrivilege> grants(HiveObjectRef table) throws NoSuchObjectException {
        return found(tables.get(table.getDbName() + "." + table.getObjectName()))
                .getPrivileges()
                .getUserPrivileges()
                .entrySet()
                .stream()
                .flatMap(user -> user.getValue().stream()
                        .map(grant -> new HiveObjectPrivilege()
                                .setHiveObject(table)
                                .setPrincipalName(user.getKey())
                                .setPrincipalType(PrincipalType.USER)
                                .setGrantInfo(grant)))
                .toList();
    }

    private Table create(Table table) throws TException {
        found(databases.get(table.getDbName()));
        if (table.getTableType().equals("MANAGED_TABLE")) {
            table.setTableType("EXTERNAL_TABLE");
            Stream.of("EXTERNAL", "TRANSLATED_TO_EXTERNAL", "external.table.purge")
                    .forEach(name -> table.putToParameters(name, "TRUE"));
        }
        if (tables.putIfAbsent(key(table), table) != null) {
            throw new AlreadyExistsException(key(table));
        }
        return table;
    }

    private Table alter(String key, Table table) throws NoSuchObjectException {
        found(tables.get(key));
        tables.put(key(table), table);
        if (!key.equals(key(table))) {
            tables.remove(key);
        }
        return table;
    }

    private static String key(Table table) {
        return table.getDbName() + "." + table.getTableName();
    }

    private static <T> T found(T object) throws NoSuchObjectException {
        if (object == null) {
            throw new NoSuchObjectException("not found");
        }
        return object;
    }

    @Override
    public void close() {
        server.stop();
    }
}
