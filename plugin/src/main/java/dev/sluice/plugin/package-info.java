/**
 * The plugin's entry point: it builds a catalog from its file and hands Trino the connector's parts.
 * This is the top layer. It may import every other package, and none imports it.
 */
package dev.sluice.plugin;
