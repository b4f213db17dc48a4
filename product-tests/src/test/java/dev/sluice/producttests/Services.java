package dev.sluice.producttests;

import com.google.common.base.Suppliers;
import dev.sluice.producttests.services.AzureProxy;
import dev.sluice.producttests.services.AzuriteServer;
import dev.sluice.producttests.services.FolderStore;
import dev.sluice.producttests.services.HdfsServer;
import dev.sluice.producttests.services.HiveMetastoreServer;
import dev.sluice.producttests.services.HiveMetastoreServer.ManagedTables;
import dev.sluice.producttests.services.MotoServer;
import dev.sluice.producttests.services.Store;
import dev.sluice.server.S3Server;
import dev.sluice.server.UnityServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** The metastores and stores beside the disk and S3, each started on first use, and the catalogs on them. */
final class Services implements AutoCloseable {
    private final FolderStore s3;
    private final AzureProxy azureProxy;
    private final Supplier<HiveMetastoreServer> hive;
    private final Supplier<HiveMetastoreServer> translatingHive;
    private final Supplier<MotoServer> glue;
    private final Supplier<HdfsServer> hdfs;
    private final Supplier<AzuriteServer> azure;
    private final Supplier<UnityServer> unity;
    private final List<AutoCloseable> started = new CopyOnWriteArrayList<>();

    Services(Path directory, S3Server s3Server, FolderStore s3) {
        this.s3 = s3;
        azureProxy = AzureProxy.create(directory.resolve("azure.p12"));
        hive = onFirstUse(() -> new HiveMetastoreServer(
                directory.resolve("hive"), s3Server, s3.location("hive"), ManagedTables.STAY_MANAGED));
        translatingHive = onFirstUse(() -> new HiveMetastoreServer(
                directory.resolve("translating-hive"),
                s3Server,
                s3.location("translating-hive"),
                ManagedTables.BECOME_EXTERNAL));
        unity = onFirstUse(() -> UnityServer.start(directory.resolve("unity"), s3Server));
        glue = onFirstUse(() -> new MotoServer(directory.resolve("moto.log")));
        hdfs = onFirstUse(() -> new HdfsServer(directory.resolve("hdfs")));
        azure = onFirstUse(() -> new AzuriteServer(directory.resolve("azurite"), azureProxy));
    }

    /** For each Trino that is to reach them. */
    List<String> jvmOptions() {
        return azureProxy.jvmOptions();
    }

    HiveMetastoreServer hive() {
        return hive.get();
    }

    /** With Hive 4's default of making managed tables external. */
    HiveMetastoreServer translatingHive() {
        return translatingHive.get();
    }

    HdfsServer hdfs() {
        return hdfs.get();
    }

    UnityServer unity() {
        return unity.get();
    }

    /** It has no line about S3: the keys and the endpoint come from Unity Catalog. */
    Catalog s3WithUnity() {
        return new Catalog(
                "s3_unity",
                new FolderStore(s3.root(), s3.folder(), Map.of()),
                unity().catalogProperties(),
                s3.location("unity"),
                true);
    }

    Catalog s3WithHive() {
        return new Catalog("s3_hive", s3, hive().catalogProperties(), s3.location("hive"), true);
    }

    Catalog s3WithTranslatingHive() {
        return new Catalog(
                "s3_translating_hive",
                s3,
                translatingHive().catalogProperties(),
                s3.location("translating-hive"),
                true);
    }

    Catalog hdfsWithTranslatingHive() {
        return new Catalog("hdfs", hdfs(), translatingHive().catalogProperties(), hdfs().location("warehouse"), false);
    }

    Catalog s3WithGlue() {
        return withGlue("s3_glue", s3);
    }

    Catalog azureWithGlue() {
        return withGlue("azure", azure.get());
    }

    private Catalog withGlue(String name, Store store) {
        String warehouse = store.location("glue");
        return new Catalog(name, store, glue.get().catalogProperties(warehouse), warehouse, true);
    }

    private <T extends AutoCloseable> Supplier<T> onFirstUse(Supplier<T> starter) {
        return Suppliers.memoize(() -> {
            T service = starter.get();
            started.add(service);
            return service;
        });
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable service : started) {
            service.close();
        }
    }
}
