/**
 * Begins a table's transactions in a session's name, and sets up what follows their commits. Later layers take part
 * only by binding a {@link dev.sluice.plugin.commit.StatementHook}.
 */
package dev.sluice.plugin.commit;
