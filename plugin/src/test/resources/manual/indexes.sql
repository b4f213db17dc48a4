CREATE TABLE users (id, email) WITH (deletion_vectors_enabled = true) AS VALUES (1, 'ann@example.com'), (2, 'bob@example.com');
