package dev.sluice.plugin.read.rewrite;

import com.google.inject.Binder;
import com.google.inject.Module;
import dev.sluice.plugin.config.Services;
import dev.sluice.plugin.read.computed.ComputedPages;
import dev.sluice.plugin.read.computed.ComputedSplits;

public final class RewriteModule implements Module {
    @Override
    public void configure(Binder binder) {
        Services.bind(binder, RewriteSessionProperties.class, ViewLinks.class, Summaries.class, ViewPushdown.class);
        Services.bind(binder, ComputedSplits.class, ViewSplits.class);
        // One for each scan.
        binder.bind(ComputedPages.class);
        binder.bind(ViewPages.class);
    }
}
