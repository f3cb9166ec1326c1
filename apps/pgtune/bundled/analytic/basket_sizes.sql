-- How a year's orders are spread by value: an aggregate with many groups.
-- weight: 1
\set day random(0, 700)
SELECT width_bucket(cents, 0, 100000, 10) AS bucket, count(*), avg(lines)
FROM (
    SELECT sum(quantity * cents) AS cents, count(*) AS lines
    FROM order_lines
    WHERE shipped >= date '2022-01-01' + :day AND shipped < date '2023-01-01' + :day
    GROUP BY order_id
) AS baskets GROUP BY bucket ORDER BY bucket;
