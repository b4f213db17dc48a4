package dev.sluice.producttests;

import org.junit.jupiter.api.Tag;

@Tag("services")
final class TestTablesOnS3WithGlue extends BaseTableLifecycleTest {
    TestTablesOnS3WithGlue(Lake lake) {
        super(lake, lake.services().s3WithGlue());
    }
}
