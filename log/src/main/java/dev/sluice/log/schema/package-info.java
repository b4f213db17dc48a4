/**
 * Delta's types and fields, their JSON, and their mapping to Trino's types and to the names in files. All are
 * immutable. A changed schema keeps whatever another engine wrote into it.
 */
package dev.sluice.log.schema;
