package dev.sluice.producttests;

final class TestTablesOnS3 extends BaseTableLifecycleTest {
    TestTablesOnS3(Lake lake) {
        super(lake, lake.catalog(Lake.S3));
    }
}
