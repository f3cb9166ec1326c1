-- A quarter's three best products in each category: a scan, an aggregate and a window.
-- weight: 1
\set day random(0, 1000)
SELECT * FROM (
    SELECT p.category, p.name, sum(l.quantity) AS sold,
           rank() OVER (PARTITION BY p.category ORDER BY sum(l.quantity) DESC) AS place
    FROM order_lines l JOIN products p ON p.id = l.product_id
    WHERE l.shipped >= date '2022-01-01' + :day AND l.shipped < date '2022-04-01' + :day
    GROUP BY p.id
) AS ranked WHERE place <= 3;
