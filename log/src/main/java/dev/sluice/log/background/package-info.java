/**
 * The one scheduler for work that no client waits for. Work is queued by table, and a table has one run of each kind at
 * a time. Time comes only from the injected clock. This package knows nothing of what the work is.
 */
package dev.sluice.log.background;
