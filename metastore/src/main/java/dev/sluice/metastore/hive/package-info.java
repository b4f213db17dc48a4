/**
 * The file, Thrift and Glue metastores, through Trino's clients. What differs between them is in a {@code Dialect}. No
 * operation may move or delete a table's files unless its caller asked for that.
 */
package dev.sluice.metastore.hive;
