package dev.sluice.plugin.execute;

/** What {@code CALL system.name} can run. It runs on the coordinator, returns nothing, and goes on after a cancel. */
public interface CallProcedure {
    Signature callSignature();

    /** Trino has checked no right on any table. */
    void call(Invocation invocation);
}
