/** What the JDK and Guava lack for lists. It knows nothing of Delta. */
package dev.sluice.log.lists;
