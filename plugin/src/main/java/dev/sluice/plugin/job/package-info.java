/**
 * Connects the jobs that work on whole files, such as a vacuum or a drop, to the catalog: its tables, a session's
 * credentials, and the search for shallow clones. A search that cannot be completed fails, so that nothing is deleted.
 */
package dev.sluice.plugin.job;
