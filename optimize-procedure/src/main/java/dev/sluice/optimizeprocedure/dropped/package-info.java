/**
 * What is stored of a managed table that was dropped and is still kept. A record in its schema's folder lists it, and a
 * mark in its own folder confirms that record. The table's files are neither moved nor changed, so its clones' records
 * stay valid. A record that no mark confirms never leads to a deletion, unless a purge has already begun.
 */
package dev.sluice.optimizeprocedure.dropped;
