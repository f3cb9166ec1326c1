-- A lookup: one order with its customer and its products.
-- weight: 4
\set order random(1, 100000 * :scale)
SELECT c.name, c.email, p.name, l.quantity, l.cents
FROM orders o
JOIN customers c ON c.id = o.customer_id
JOIN order_lines l ON l.order_id = o.id
JOIN products p ON p.id = l.product_id
WHERE o.id = :order ORDER BY l.line;
