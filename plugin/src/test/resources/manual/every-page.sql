-- What every page takes for granted. TestManual then gives this table 50 versions that date from January 2026.
CREATE SCHEMA sales;
CREATE TABLE orders (id, customer_id, customer, ts, price, status, region, day) AS VALUES
  (BIGINT '1', BIGINT '7', VARCHAR 'Ann', TIMESTAMP '2025-01-01 09:00:00 UTC', 19.90, VARCHAR 'new', VARCHAR 'eu-west', DATE '2025-01-01'),
  (2, 8, 'Bob', TIMESTAMP '2025-01-02 10:00:00 UTC', 5.00, 'paid', 'us-east', DATE '2025-01-02');
