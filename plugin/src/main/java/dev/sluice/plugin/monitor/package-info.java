/**
 * Tracing spans and JMX figures of the catalog's work. It observes and never decides.
 * The bean's name in JMX comes from this package's.
 */
package dev.sluice.plugin.monitor;
