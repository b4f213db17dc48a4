/** What symlink manifests demand of a table. Each commit checks that, and the subpackage writes them after it. */
package dev.sluice.log.manifest;
