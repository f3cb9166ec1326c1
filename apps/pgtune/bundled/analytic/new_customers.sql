-- A month's orders by channel, and how many were a customer's first: a subquery for each row.
-- weight: 1
\set day random(0, 1000)
SELECT o.channel, count(*) AS orders,
       count(*) FILTER (WHERE o.placed = (
           SELECT min(placed) FROM orders WHERE customer_id = o.customer_id)) AS firsts
FROM orders o
WHERE o.placed >= date '2022-01-01' + :day AND o.placed < date '2022-01-31' + :day
GROUP BY o.channel ORDER BY orders DESC;
