/**
 * The state of a Trino transaction and of each statement in it, on the coordinator.
 * A transaction sees each table at one version. Services keep no state of a statement: it goes into a typed field of
 * {@code StatementContext}, whose types come from no later layer.
 */
package dev.sluice.plugin.transaction;
