/**
 * The catalog's data cache on one node: its settings, its figures, and what each session may read from it.
 * Whoever has other credentials gets another {@code AccessScope}. The bean's name in JMX comes from this package's.
 */
package dev.sluice.plugin.cache;
