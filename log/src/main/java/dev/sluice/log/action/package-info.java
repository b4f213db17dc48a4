/**
 * The protocol's actions as records, their JSON, and the seal on each JSON file that Sluice writes into a log.
 * Parsing is lenient where writers are known to be careless. Nothing here reaches storage.
 */
package dev.sluice.log.action;
