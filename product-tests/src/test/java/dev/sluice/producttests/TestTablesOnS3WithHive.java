package dev.sluice.producttests;

final class TestTablesOnS3WithHive extends BaseTableLifecycleTest {
    TestTablesOnS3WithHive(Lake lake) {
        super(lake, lake.services().s3WithHive());
    }
}
