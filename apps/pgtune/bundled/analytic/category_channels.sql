-- Where one category sells, and how much of it comes back.
-- weight: 2
\set category random(5, 40)
SELECT o.channel, sum(l.quantity) AS sold,
       sum(l.quantity) FILTER (WHERE o.status = 'returned') AS returned
FROM products p
JOIN order_lines l ON l.product_id = p.id
JOIN orders o ON o.id = l.order_id
WHERE p.category = :category
GROUP BY o.channel ORDER BY sold DESC;
