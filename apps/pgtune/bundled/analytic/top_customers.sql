-- A month's best customers: a join, an aggregate and a sort.
-- weight: 1
\set day random(0, 1000)
SELECT c.name, c.email, count(DISTINCT o.id) AS orders, sum(l.quantity * l.cents) AS cents
FROM customers c
JOIN orders o ON o.customer_id = c.id
JOIN order_lines l ON l.order_id = o.id
WHERE o.placed >= date '2022-01-01' + :day AND o.placed < date '2022-01-31' + :day
GROUP BY c.id ORDER BY cents DESC LIMIT 20;
