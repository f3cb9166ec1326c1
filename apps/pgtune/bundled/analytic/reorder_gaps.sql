-- How often one week's buyers come back, by segment: a window over all of their orders.
-- weight: 1
\set day random(0, 1000)
SELECT c.segment, avg(gap) AS days, count(*)
FROM (
    SELECT customer_id, placed - lag(placed) OVER (PARTITION BY customer_id ORDER BY placed) AS gap
    FROM orders
    WHERE customer_id IN (
        SELECT customer_id FROM orders
        WHERE placed >= date '2022-01-01' + :day AND placed < date '2022-01-08' + :day)
) AS gaps JOIN customers c ON c.id = gaps.customer_id
GROUP BY c.segment;
