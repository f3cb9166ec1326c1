-- A category's sales at far below their product's usual price: a correlated subquery.
-- weight: 1
\set category random(5, 40)
\set day random(0, 1000)
SELECT p.name, count(*) AS lines, sum(l.quantity * l.cents) AS cents
FROM products p JOIN order_lines l ON l.product_id = p.id
WHERE p.category = :category
  AND l.shipped >= date '2022-01-01' + :day AND l.shipped < date '2022-01-31' + :day
  AND l.cents < (SELECT 0.2 * avg(cents) FROM order_lines WHERE product_id = p.id)
GROUP BY p.id ORDER BY cents DESC LIMIT 20;
