package dev.sluice.producttests;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("services")
final class TestTablesOnAzure extends BaseTableLifecycleTest {
    TestTablesOnAzure(Lake lake) {
        super(lake, lake.services().azureWithGlue());
    }

    @Test
    void twoClustersNeverOverwriteEachOther(Lake lake) throws Exception {
        RacingWriters.assertEveryAppendLandsOnce(lake, lake.services().azureWithGlue());
    }
}
