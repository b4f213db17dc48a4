/**
 * The checks that Trino cannot make for the connector: locations that users type, and what shows a table's content
 * past row filters and masks. In doubt they refuse, and a refusal names no table that the caller may not see.
 */
package dev.sluice.plugin.security;
