-- A month's revenue by region and category: a join of all four tables.
-- weight: 2
\set day random(0, 1000)
SELECT c.region, p.category, sum(l.quantity * l.cents) AS cents
FROM orders o
JOIN customers c ON c.id = o.customer_id
JOIN order_lines l ON l.order_id = o.id
JOIN products p ON p.id = l.product_id
WHERE o.placed >= date '2022-01-01' + :day AND o.placed < date '2022-01-31' + :day
GROUP BY c.region, p.category ORDER BY cents DESC;
