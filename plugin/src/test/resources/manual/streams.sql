CREATE SCHEMA staging;
CREATE TABLE staging.batch_7 AS TABLE orders;
