CREATE TABLE updates (id, status, cancelled) AS VALUES (1, 'paid', false), (2, 'paid', true), (4, 'new', false);
