DROP TABLE orders;
COPY (SELECT BIGINT '1' AS id) TO 's3://lake/raw/orders/day=2025-01-01/region=eu/first.parquet';
COPY (SELECT BIGINT '2' AS id) TO 's3://lake/landing/orders/day=2025-01-02/region=eu/second.parquet';
