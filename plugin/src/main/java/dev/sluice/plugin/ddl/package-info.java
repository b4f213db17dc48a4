/**
 * The statements that create, alter and drop schemas, tables and views. A table gets its log before its name and loses
 * its name before its files, so that a name never leads to half a table. Table rules are left to the commit.
 */
package dev.sluice.plugin.ddl;
