/**
 * Storage reached with the credentials that Unity Catalog vends. Each node asks the catalog itself, so no credential travels in
 * a handle, a split or a task. A client takes the current credentials for each request, since an upload can outlast them.
 */
package dev.sluice.plugin.unity.credentials;
