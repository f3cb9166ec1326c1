-- A lookup: one customer's latest orders.
-- weight: 4
\set customer random(1, 20000 * :scale)
SELECT o.id, o.placed, o.status, sum(l.quantity * l.cents) AS cents
FROM orders o JOIN order_lines l ON l.order_id = o.id
WHERE o.customer_id = :customer
GROUP BY o.id ORDER BY o.placed DESC LIMIT 10;
