package dev.sluice.producttests;

final class TestTablesOnDisk extends BaseTableLifecycleTest {
    TestTablesOnDisk(Lake lake) {
        super(lake, lake.catalog(Lake.DISK));
    }
}
