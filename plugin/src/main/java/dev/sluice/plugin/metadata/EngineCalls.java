package dev.sluice.plugin.metadata;

/**
 * What Trino is doing when it calls. The SPI asks for a view's definition in the same way to refresh it and to show it,
 * so this looks at the caller. That is safe because the plugin starts only on the version that it was built for, and a
 * refresh that was not recognized is refused.
 */
final class EngineCalls {
    private static final String ANALYZER = "io.trino.sql.analyzer.StatementAnalyzer";

    private EngineCalls() {}

    static boolean isStartingRefresh() {
        return StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> frame.getClassName().startsWith(ANALYZER))
                        .findFirst())
                .filter(frame -> frame.getMethodName().equals("visitRefreshMaterializedView"))
                .isPresent();
    }
}
