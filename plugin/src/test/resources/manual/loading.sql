DROP TABLE orders;
DROP TABLE IF EXISTS customers;
COPY (SELECT BIGINT '1' AS id) TO 's3://lake/raw/orders/day=2025-01-01/region=eu/first.parquet';
COPY (VALUES 'id,zip,joined
1,02134,2025-01-31') TO 's3://lake/landing/customers.csv';
COPY (VALUES 'id,zip,joined
2,10115,soon') TO 's3://lake/landing/late/customers.csv';
COPY (VALUES '{"id": 1, "page": {"path": "/"}}') TO 's3://lake/landing/clicks/day=2025-01-02/first.jsonl';
