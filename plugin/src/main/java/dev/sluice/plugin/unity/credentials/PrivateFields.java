package dev.sluice.plugin.unity.credentials;

import java.lang.reflect.Field;

/** Trino's clients take credentials only as fixed text, and offer no way to renew those of an open file. */
final class PrivateFields {
    private PrivateFields() {}

    /** For a client that was just made, and that nobody else has seen. */
    static void change(Object client, String name, Change change) {
        try {
            Field field = client.getClass().getDeclaredField(name);
            field.setAccessible(true);
            field.set(client, change.apply(field.get(client)));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(
                    "This Trino's %s cannot take vended credentials"
                            .formatted(client.getClass().getSimpleName()),
                    e);
        }
    }

    interface Change {
        Object apply(Object value) throws ReflectiveOperationException;
    }
}
