-- How many of a fortnight's orders had a line that left late: a semi-join.
-- weight: 2
\set day random(0, 1000)
SELECT o.channel, count(*)
FROM orders o
WHERE o.placed >= date '2022-01-01' + :day AND o.placed < date '2022-01-15' + :day
  AND EXISTS (SELECT FROM order_lines l WHERE l.order_id = o.id AND l.shipped > o.placed + 5)
GROUP BY o.channel ORDER BY o.channel;
