/**
 * The catalog's and the session's properties that more than one feature reads. Durations, sizes and modes are declared
 * through {@link dev.sluice.plugin.config.PropertyKinds}. Imports nothing else of the plugin.
 */
package dev.sluice.plugin.config;
