--- The tour that 'bin/demo --unity' runs, in the schema unity.demo. etc/tour.sql explains the form.

-- A schema in Unity Catalog.
CREATE SCHEMA unity.demo;

-- A managed table: the catalog chooses its folder, and decides each of its commits.
CREATE TABLE orders COMMENT 'From TPC-H' AS
SELECT orderkey AS id, orderstatus AS status, CAST(totalprice AS decimal(12, 2)) AS price FROM tpch.tiny.orders;

--- show: location|catalogManaged|unitycatalog
SELECT * FROM "orders$properties";

-- Every statement works as on any other table.
INSERT INTO orders VALUES (0, 'O', 9.99);
DELETE FROM orders WHERE status = 'F';
ALTER TABLE orders ADD COLUMN note varchar;

-- So do history and time travel.
SELECT version, operation FROM "orders$history" ORDER BY version;
SELECT 'now' AS state, count(*) AS orders FROM orders
UNION ALL SELECT 'at version 0', count(*) FROM orders FOR VERSION AS OF 0 ORDER BY state;

-- Views are kept in the catalog too. This listing comes from there, and opens no log.
CREATE VIEW revenue AS SELECT status, sum(price) AS total FROM orders GROUP BY status;
SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = 'demo';
