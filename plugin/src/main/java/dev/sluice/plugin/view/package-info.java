/**
 * What a materialized view is, and whether its stored rows are what its query gives now. A view is a Delta table whose
 * metastore entry carries a {@link dev.sluice.plugin.view.ViewDefinition}, and whose log carries a record of the last
 * refresh. The definition names the user whose rights it runs with, so it is never taken from the log. What is not
 * certain to be fresh is stale.
 */
package dev.sluice.plugin.view;
