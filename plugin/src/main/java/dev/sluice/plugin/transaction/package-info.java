/**
 * The state of a Trino transaction and of each statement in it, on the coordinator.
 * A transaction sees each table at one version, and the one that it writes with what it has staged.
 * Services keep no state of a statement: it goes into a typed field of
 * {@code StatementContext}, whose types come from no later layer.
 */
package dev.sluice.plugin.transaction;
