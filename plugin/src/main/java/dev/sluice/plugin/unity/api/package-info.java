/**
 * Unity Catalog's REST API: requests, tokens, retries and the JSON of its answers. Names here are in the catalog's own letter
 * case. No message or cause of an exception may hold a token or a key.
 */
package dev.sluice.plugin.unity.api;
